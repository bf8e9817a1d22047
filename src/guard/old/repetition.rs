//! Text or reasoning that repeats one passage without end.

use memchr::memmem;

use super::Step;

/// The stream is judged each time it has grown by this many bytes.
pub const STRIDE: usize = 4 << 10;
const PROSE_LIMIT: usize = 16 << 10;
/// Tables, logs and code can hold many equal lines and still end.
const DATA_LIMIT: usize = 128 << 10;
const LONGEST_PASSAGE: usize = 16 << 10;
const FEWEST_COPIES: usize = 8;
const WINDOW: usize = LONGEST_PASSAGE * FEWEST_COPIES;
const LOG_LEVELS: [&[u8]; 5] = [b"INFO", b"WARN", b"ERROR", b"DEBUG", b"TRACE"];

/// Watches one reply, in constant memory.
#[derive(Debug, Default)]
pub struct Repetition {
    tail: Vec<u8>,
    fences: Fences,
}

impl Repetition {
    /// Whether the stream of a saved text would have been stopped.
    pub fn is_in(text: &str) -> bool {
        text.len() >= PROSE_LIMIT && Self::default().push(text).is_some()
    }

    pub fn push(&mut self, text: &str) -> Option<Step> {
        let endless = text.as_bytes().chunks(STRIDE).any(|chunk| {
            self.fences.read(chunk);
            if self.tail.len() >= 2 * WINDOW {
                self.tail.drain(..self.tail.len() - WINDOW);
            }
            self.tail.extend_from_slice(chunk);
            self.is_endless()
        });
        endless.then(|| Step::stop("endless-repetition", "the model kept repeating one passage, which was discarded"))
    }

    fn is_endless(&self) -> bool {
        let tail = &self.tail[self.tail.len().saturating_sub(WINDOW)..];
        repeated_ending(tail).is_some_and(|(passage, length)| {
            let is_data = self.fences.open || is_data(&tail[tail.len() - 2 * passage..]);
            !is_data || length >= DATA_LIMIT
        })
    }
}

/// The length of a passage and of the run of its copies that ends the text, if that run is past the limits.
fn repeated_ending(text: &[u8]) -> Option<(usize, usize)> {
    // Ordinary text does not hold even its last few lines twice.
    let (before, ending) = (text.get(..text.len().checked_sub(1)?)?, text.get(text.len().checked_sub(256)?..)?);
    if text.len() < PROSE_LIMIT || memmem::find(before, ending).is_none() {
        return None;
    }
    // The prefix function of the reversed text gives the shortest period of each of its endings.
    let reversed: Vec<u8> = text.iter().rev().copied().collect();
    let mut borders = vec![0; reversed.len()];
    let mut longest = None;
    for (index, &byte) in reversed.iter().enumerate().skip(1) {
        let mut border = borders[index - 1];
        while border > 0 && reversed[border] != byte {
            border = borders[border - 1];
        }
        borders[index] = border + usize::from(reversed[border] == byte);
        let length = index + 1;
        let period = length - borders[index];
        if period > LONGEST_PASSAGE {
            break;
        }
        if length >= PROSE_LIMIT && length >= period * FEWEST_COPIES {
            longest = Some((period, length));
        }
    }
    longest
}

/// Whether two copies of a passage are whole lines that all look like table rows, records or log lines.
fn is_data(copies: &[u8]) -> bool {
    let mut lines = copies.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    lines.next();
    lines.next_back();
    let mut lines = lines.filter(|line| !line.is_empty()).peekable();
    lines.peek().is_some()
        && lines.all(|line| {
            matches!(line[0], b'|' | b'[' | b'{' | b'0'..=b'9')
                || LOG_LEVELS.iter().any(|level| line.starts_with(level))
        })
}

/// Follows code fences across chunks.
#[derive(Debug, Default)]
struct Fences {
    open: bool,
    backticks: usize,
}

impl Fences {
    fn read(&mut self, chunk: &[u8]) {
        for &byte in chunk {
            self.backticks = if byte == b'`' { self.backticks + 1 } else { 0 };
            self.open ^= self.backticks == 3;
        }
    }
}
