//! A call in a dialect that the table gives as a template.

use super::dialect::{BARS, DIALECTS, Dialect, Part, Syntax};
use super::tag::{eat_word, skip_space};
use super::{Broken, LeakedArguments, LeakedCall, Parameter, bare};

/// Where `mark` ends, if it starts at `start`.
pub fn mark_end(text: &str, start: usize, mark: &str) -> Option<usize> {
    let plain = |c: char| match c {
        '▁' => '_',
        _ if BARS.contains(&c) => '|',
        _ => c,
    };
    let mut rest = text[start..].chars();
    mark.chars().all(|wanted| rest.next().map(plain) == Some(plain(wanted))).then(|| text.len() - rest.as_str().len())
}

/// Reads the call that starts at `start`. It is broken once a template has fitted as far as its arguments.
pub fn read_call(text: &str, start: usize) -> Result<Option<LeakedCall>, Broken> {
    let mut broken = None;
    for &dialect in DIALECTS {
        let Syntax::Template { call, .. } = dialect.syntax else { continue };
        let mut reader = TemplateReader::new(text, start, dialect);
        if reader.read(call).is_some() {
            return Ok(Some(reader.into_call(start)));
        }
        if reader.arguments.is_some() {
            broken = Some(Broken { name: reader.name.into(), dialect });
        }
    }
    broken.map_or(Ok(None), Err)
}

/// Reads a text that is a call from its name on, with or without the marks that end it.
pub fn read_from_name(text: &str, is_the_end: &dyn Fn(usize) -> bool) -> Option<LeakedCall> {
    DIALECTS.iter().find_map(|&dialect| {
        let Syntax::Template { call, .. } = dialect.syntax else { return None };
        let name = call.iter().position(|part| *part == Part::Name)?;
        let arguments = call.iter().rposition(|part| part.mark().is_none())?;
        let mut reader = TemplateReader::new(text, 0, dialect);
        reader.read(&call[name..=arguments])?;
        _ = reader.read(&call[arguments + 1..]);
        Some(reader.into_call(0)).filter(|call| is_the_end(call.span.end))
    })
}

struct TemplateReader<'a> {
    text: &'a str,
    position: usize,
    dialect: &'static Dialect,
    name: &'a str,
    key: &'a str,
    arguments: Option<LeakedArguments>,
}

impl<'a> TemplateReader<'a> {
    fn new(text: &'a str, position: usize, dialect: &'static Dialect) -> Self {
        Self { text, position, dialect, name: "", key: "", arguments: None }
    }

    fn into_call(self, start: usize) -> LeakedCall {
        let arguments = self.arguments.unwrap_or(LeakedArguments::Parameters(Vec::new()));
        LeakedCall { name: self.name.into(), arguments, span: start..self.position, dialect: self.dialect }
    }

    fn read(&mut self, parts: &[Part]) -> Option<()> {
        for (index, part) in parts.iter().enumerate() {
            let next = skip_space(self.text, self.position);
            match part {
                Part::Mark(mark) => self.position = mark_end(self.text, next, mark)?,
                Part::Name => {
                    self.name = self.word(next)?;
                    self.position += counter_length(&self.text[self.position..]);
                }
                Part::Key => self.key = self.word(next)?,
                Part::Json => self.json(next, parts.last()?.mark())?,
                Part::Parameters => self.parameters()?,
                Part::Value | Part::ValueLines => self.value(part, parts[0].mark()?, parts.get(index + 1)?.mark()?)?,
            }
        }
        Some(())
    }

    fn word(&mut self, start: usize) -> Option<&'a str> {
        let word = eat_word(&mut &self.text[start..]);
        self.position = start + word.len();
        (!word.is_empty()).then_some(word)
    }

    /// JSON that does not close is left for the JSON reader to judge, if the call's closer shows where it ends.
    fn json(&mut self, start: usize, closer: Option<&str>) -> Option<()> {
        let text = self.text;
        text[start..].starts_with('{').then_some(())?;
        self.arguments = Some(LeakedArguments::Json(String::new()));
        self.position = bare::json_end(text, start).or_else(|| find_mark(text, start, closer?))?;
        self.arguments = Some(LeakedArguments::Json(text[start..self.position].trim_end().into()));
        Some(())
    }

    fn parameters(&mut self) -> Option<()> {
        let Syntax::Template { parameter, .. } = self.dialect.syntax else { return None };
        let opener = parameter.first()?.mark()?;
        while mark_end(self.text, skip_space(self.text, self.position), opener).is_some() {
            self.arguments.get_or_insert(LeakedArguments::Parameters(Vec::new()));
            self.read(parameter)?;
        }
        Some(())
    }

    fn value(&mut self, part: &Part, opener: &str, closer: &str) -> Option<()> {
        let end = find_mark(self.text, self.position, closer)?;
        let body = &self.text[self.position..end];
        // With another parameter's opener in it, the closer may be that one's.
        find_mark(body, 0, opener).is_none().then_some(())?;
        let within = |line_break| body.strip_prefix(line_break)?.strip_suffix(line_break);
        let (value, is_padded) = match (part, within("\r\n").or_else(|| within("\n"))) {
            (Part::ValueLines, Some(lines)) => (lines, false),
            (Part::ValueLines, None) if body.starts_with(['\r', '\n']) || body.ends_with('\n') => (body.trim(), true),
            _ => (body, false),
        };
        self.position = end;
        let Some(LeakedArguments::Parameters(parameters)) = &mut self.arguments else { return None };
        Parameter { name: self.key.into(), value: value.into(), is_string: None, is_padded }.add_to(parameters)
    }
}

fn find_mark(text: &str, from: usize, mark: &str) -> Option<usize> {
    let starts = text[from..].match_indices(mark.chars().next()?);
    starts.map(|(offset, _)| from + offset).find(|&start| mark_end(text, start, mark).is_some())
}

/// Kimi numbers its calls: `functions.read:0`.
pub fn counter_length(after_name: &str) -> usize {
    let digits = after_name.strip_prefix(':').map_or(0, |rest| rest.bytes().take_while(u8::is_ascii_digit).count());
    digits + usize::from(digits > 0)
}
