//! Splits a body of server-sent events as its bytes arrive. Only whole lines are read, so a read may split a character.

#[derive(Debug, Default)]
pub struct SseEvent {
    /// As received, up to and with the empty line that ends it.
    pub bytes: Vec<u8>,
    /// Its `data` lines, joined. `None` for a comment.
    pub data: Option<Vec<u8>>,
}

#[derive(Debug, Default)]
pub struct SseSplitter {
    event: SseEvent,
    line_start: usize,
}

impl SseSplitter {
    /// The events that these bytes complete.
    pub fn read(&mut self, bytes: &[u8]) -> Vec<SseEvent> {
        let mut events = Vec::new();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.event.bytes.extend(piece);
            if piece.ends_with(b"\n") {
                events.extend(self.end_line());
            }
        }
        events
    }

    fn end_line(&mut self) -> Option<SseEvent> {
        let line = self.event.bytes[self.line_start..].trim_ascii_end();
        if line.is_empty() {
            return Some(std::mem::take(self).event);
        }
        self.line_start = self.event.bytes.len();
        if let Some(value) = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).strip_prefix(b"data:") {
            if let Some(earlier) = &mut self.event.data {
                earlier.push(b'\n');
            }
            self.event.data.get_or_insert_default().extend(value.trim_ascii_start());
        }
        None
    }

    /// The length of the event that has not ended yet.
    pub fn pending(&self) -> usize {
        self.event.bytes.len()
    }

    /// Takes the event that has not ended yet.
    pub fn rest(&mut self) -> SseEvent {
        self.end_line().unwrap_or_else(|| std::mem::take(self).event)
    }
}
