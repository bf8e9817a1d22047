//! Finds every reading of loose JSON. Where the text forks, one way is followed and the other kept for later.

use super::lexis::{self, Key, Quoting};
use super::quotes::Endings;
use super::tape::Token;
use super::{Failure, Guide, Place, prose};
use crate::limits::{DEEPEST_NESTING, MOST_VALUES};
use crate::schema::{Node, Types};

/// A text that needs more work than this many times its length has too many readings to trust one.
const WORK_PER_BYTE: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Scalar,
    Object,
    Array,
}

#[derive(Debug, Clone, Copy)]
struct Frame {
    kind: Kind,
    node: Node,
    /// The schema of the value being read, or last read, in this container.
    child: Node,
    last: Option<Kind>,
}

#[derive(Debug, Clone)]
enum Next {
    Value,
    /// A key or an item, or a closer.
    Member,
    /// A comma or a closer.
    Separator,
    /// The end of a string that has begun.
    Ending(Endings),
    /// The text after a whole top-level value.
    Rest,
}

/// The liberties that a reading has taken so far.
#[derive(Debug, Clone, Copy, Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
struct Liberties {
    quotes: bool,
    brackets: bool,
    /// A key stands in an object that does not declare it, though another object does.
    misplaced_key: bool,
    /// A key that means nothing to the tool follows a repaired quote, so it may be that string's own text.
    stray_key: bool,
}

#[derive(Debug, Clone)]
struct State {
    at: usize,
    open: Vec<Frame>,
    next: Next,
    liberties: Liberties,
}

struct Fork<'a> {
    state: State,
    tokens: usize,
    then: Option<Token<'a>>,
}

pub struct Search<'a> {
    text: &'a str,
    guide: &'a dyn Guide,
    root: Node,
    place: Place,
    repair_quotes: bool,
    tokens: Vec<Token<'a>>,
    forks: Vec<Fork<'a>>,
    work_left: usize,
    /// Some way through the text made sense up to its end, and needed more.
    pub met_cut: bool,
}

/// `Ok(true)` when a reading is complete, and `Err` when this way leads nowhere.
type Step = Result<bool, Failure>;

impl<'a> Search<'a> {
    pub fn new(text: &'a str, guide: &'a dyn Guide, root: Node, place: Place, repair_quotes: bool) -> Self {
        let state = State { at: 0, open: Vec::new(), next: Next::Value, liberties: Liberties::default() };
        let forks = vec![Fork { state, tokens: 0, then: None }];
        let work_left = WORK_PER_BYTE * (text.len() + 64);
        Self { text, guide, root, place, repair_quotes, tokens: Vec::new(), forks, work_left, met_cut: false }
    }

    pub fn next_reading(&mut self) -> Result<Option<&[Token<'a>]>, Failure> {
        while let Some(Fork { mut state, tokens, then }) = self.forks.pop() {
            self.tokens.truncate(tokens);
            self.tokens.extend(then);
            match self.follow(&mut state) {
                Ok(()) if state.liberties.brackets && (state.liberties.misplaced_key || state.liberties.stray_key) => {}
                Ok(()) => {
                    // Building and judging a reading takes a few passes over the text.
                    self.spend(4 * self.text.len())?;
                    return Ok(Some(&self.tokens));
                }
                Err(Failure::CutOff) => self.met_cut |= !state.liberties.brackets || self.forks.is_empty(),
                Err(Failure::Malformed) => {}
                Err(failure) => return Err(failure),
            }
        }
        Ok(None)
    }

    fn spend(&mut self, work: usize) -> Result<(), Failure> {
        self.work_left = self.work_left.checked_sub(work).ok_or(Failure::Ambiguous)?;
        Ok(())
    }

    fn follow(&mut self, state: &mut State) -> Result<(), Failure> {
        loop {
            if state.open.len() > DEEPEST_NESTING || self.tokens.len() > 3 * MOST_VALUES {
                return Err(Failure::OverLimit);
            }
            let from = state.at;
            state.at = lexis::skip_space(self.text, state.at);
            let step = match (std::mem::replace(&mut state.next, Next::Member), self.text.as_bytes().get(state.at)) {
                (Next::Ending(endings), _) => self.ending(state, endings),
                (Next::Rest, _) => self.rest(state),
                (_, None) => Err(Failure::CutOff),
                (Next::Value, Some(&byte)) => self.value(state, byte),
                (Next::Member | Next::Separator, Some(&closer @ (b'}' | b']'))) => self.closer(state, closer),
                (Next::Member, Some(&byte)) => self.member(state, byte),
                (Next::Separator, Some(&byte)) => self.separator(state, byte),
            };
            self.spend(1 + state.at.saturating_sub(from))?;
            if step? {
                return Ok(());
            }
        }
    }

    fn fork(&mut self, state: State, then: Option<Token<'a>>) -> Result<(), Failure> {
        self.spend(state.open.len())?;
        self.forks.push(Fork { state, tokens: self.tokens.len(), then });
        Ok(())
    }

    fn item_of(&self, array: Node) -> Node {
        self.guide.schema().shapes_of(array, Types::ARRAY).next().map_or(Node::ANY, |shape| shape.items)
    }

    fn push_frame(&self, state: &mut State, kind: Kind) {
        let node = state.open.last().map_or(self.root, |parent| parent.child);
        let schema = self.guide.schema();
        // An object where an array of them is expected is that array's first item.
        let is_item = kind == Kind::Object && !schema.takes(node, Types::OBJECT);
        let node = if is_item { self.item_of(node) } else { node };
        let is_list_of_calls = kind == Kind::Array && state.open.is_empty() && self.place == Place::Arguments;
        let child = if is_list_of_calls { node } else { self.item_of(node) };
        state.open.push(Frame { kind, node, child, last: None });
        state.next = Next::Member;
    }

    fn open(&mut self, state: &mut State, kind: Kind, token: Token<'a>) -> bool {
        self.push_frame(state, kind);
        self.tokens.push(token);
        false
    }

    fn finish(&mut self, state: &mut State, kind: Kind, token: Token<'a>) -> bool {
        self.tokens.push(token);
        state.next = Next::Rest;
        if let Some(parent) = state.open.last_mut() {
            parent.last = Some(kind);
            state.next = Next::Separator;
        }
        false
    }

    fn close(&mut self, state: &mut State) -> Step {
        let frame = state.open.pop().ok_or(Failure::Malformed)?;
        Ok(self.finish(state, frame.kind, Token::Close))
    }

    fn value(&mut self, state: &mut State, byte: u8) -> Step {
        let start = state.at + 1;
        match byte {
            b'{' | b'[' => {
                state.at = start;
                let (kind, token) =
                    if byte == b'{' { (Kind::Object, Token::OpenObject) } else { (Kind::Array, Token::OpenArray) };
                Ok(self.open(state, kind, token))
            }
            _ if state.open.is_empty() => {
                self.key_at(state.at)
                    .filter(|key| self.guide.field(self.root, key.name).is_some())
                    .ok_or(Failure::Malformed)?;
                state.liberties.brackets = true;
                Ok(self.open(state, Kind::Object, Token::OpenObject))
            }
            b'"' if self.repair_quotes => self.ending(state, Endings::new(start)),
            b'"' | b'\'' => {
                let end = lexis::next_quote(self.text.as_bytes(), start, byte).ok_or(Failure::CutOff)?;
                state.at = end + 1;
                Ok(self.finish(state, Kind::Scalar, Token::Quoted(&self.text[start..end], byte)))
            }
            _ => self.unquoted(state),
        }
    }

    fn ending(&mut self, state: &mut State, mut endings: Endings) -> Step {
        let from = endings.position();
        let end = endings.next(self.text, self.guide);
        self.spend(endings.position() - from)?;
        let end = end.ok_or(Failure::Malformed)?;
        state.at = end + 1;
        self.fork(State { next: Next::Ending(endings.clone()), ..state.clone() }, None)?;
        state.liberties.quotes |= endings.repaired;
        Ok(self.finish(state, Kind::Scalar, Token::Quoted(&self.text[endings.start..end], b'"')))
    }

    fn unquoted(&mut self, state: &mut State) -> Step {
        let frame = *state.open.last().ok_or(Failure::Malformed)?;
        let rest = &self.text[state.at..];
        let length = rest.find(|c: char| c.is_ascii_whitespace() || ",}]".contains(c)).unwrap_or(rest.len());
        let after = lexis::skip_space(self.text, state.at + length);
        let word = &rest[..length];
        let ends_here = self.text.as_bytes().get(after).is_none_or(|byte| b",}]".contains(byte));
        if (ends_here || self.key_at(after).is_some()) && lexis::literal(word).is_some() {
            // For a field that takes only text, Python's `True` could as well be the word.
            let schema = self.guide.schema();
            if matches!(word, "True" | "False")
                && schema.takes(frame.child, Types::STRING)
                && !schema.takes(frame.child, Types::BOOLEAN)
            {
                return Err(Failure::Malformed);
            }
            state.at += length;
            return Ok(self.finish(state, Kind::Scalar, Token::Literal(word)));
        }
        if frame.kind == Kind::Array && self.place == Place::Value {
            return Err(Failure::Malformed);
        }
        let start = state.at;
        self.skip_unquoted(state, frame.kind)?;
        let word = self.text[start..state.at].trim_end();
        let word = word.strip_suffix('"').filter(|word| !word.contains('"')).unwrap_or(word);
        if !lexis::is_plain_text(word) || word.matches('"').count() % 2 == 1 {
            return Err(Failure::Malformed);
        }
        state.liberties.quotes = true;
        Ok(self.finish(state, Kind::Scalar, Token::Unquoted(word)))
    }

    /// Unquoted text runs to the next member or closer, past brackets of its own such as those of `*.{js,ts}`.
    fn skip_unquoted(&self, state: &mut State, container: Kind) -> Result<(), Failure> {
        let mut depth = 0_usize;
        loop {
            match self.text.as_bytes().get(state.at).ok_or(Failure::CutOff)? {
                b'{' | b'[' => depth += 1,
                b'}' | b']' if depth == 0 => return Ok(()),
                b'}' | b']' => depth -= 1,
                b'"' if self.key_at(state.at).is_some() => return Err(Failure::Malformed),
                b' ' if self.key_at(state.at + 1).is_some() => return Err(Failure::Malformed),
                b',' if depth == 0 => {
                    let after = lexis::skip_space(self.text, state.at + 1);
                    if container == Kind::Array || self.text[after..].starts_with(['}', '"']) {
                        return Ok(());
                    }
                    if let Some(key) = lexis::key(self.text, after) {
                        return if self.guide.knows(key.name) { Ok(()) } else { Err(Failure::Malformed) };
                    }
                }
                _ => {}
            }
            state.at += 1;
        }
    }

    /// A key that cannot be mistaken for a value.
    fn key_at(&self, at: usize) -> Option<Key<'a>> {
        lexis::key(self.text, at).filter(|key| match key.quoting {
            Quoting::Both => true,
            Quoting::None | Quoting::ClosingOnly => self.guide.knows(key.name),
            Quoting::OpeningOnly => false,
        })
    }

    fn member(&mut self, state: &mut State, byte: u8) -> Step {
        let (frame, parent) = match *state.open.as_slice() {
            [.., parent, frame] => (frame, Some(parent)),
            [frame] => (frame, None),
            [] => return Err(Failure::Malformed),
        };
        if frame.kind == Kind::Array {
            return match self.key_at(state.at) {
                Some(key) => self.key_among_items(state, frame, parent, key.name),
                None => self.value(state, byte),
            };
        }
        let takes_more_items = frame.last.is_some() && self.takes_only_flat_arrays(frame.child);
        let key = lexis::key(self.text, state.at);
        let may_be_item = takes_more_items && frame.last != Some(Kind::Array);
        let is_key = |key: &Key| key.quoting != Quoting::OpeningOnly || (self.guide.knows(key.name) && !may_be_item);
        if let Some(key) = key.filter(is_key) {
            let child = self.guide.field(frame.node, key.name);
            state.liberties.misplaced_key |= child.is_none() && self.guide.declares_anywhere(key.name);
            state.liberties.stray_key |= state.liberties.quotes && !self.guide.knows(key.name);
            state.open.pop();
            state.open.push(Frame { child: child.unwrap_or(Node::ANY), ..frame });
            self.tokens.push(Token::Key(key.name));
            (state.at, state.next) = (key.end, Next::Value);
            return Ok(false);
        }
        let in_array = parent.is_some_and(|parent| parent.kind == Kind::Array);
        if is_cut_key(&self.text[state.at..]) {
            return Err(Failure::CutOff);
        }
        state.liberties.brackets = true;
        match (takes_more_items && matches!(byte, b'{' | b'"' | b'\'' | b'-' | b'0'..=b'9'), byte == b'{' && in_array) {
            (true, false) => {
                let token = if frame.last == Some(Kind::Array) { Token::Reopen } else { Token::Wrap };
                Ok(self.open(state, Kind::Array, token))
            }
            (false, true) if frame.last.is_some() => self.close(state),
            _ => Err(Failure::Malformed),
        }
    }

    fn takes_only_flat_arrays(&self, node: Node) -> bool {
        node != Node::ANY
            && self.guide.schema().takes(node, Types::ARRAY)
            && !self.guide.schema().takes(self.item_of(node), Types::ARRAY)
    }

    /// A key where an item should be: the array lacks its `]`, or an item lacks its `{` or closed too early.
    fn key_among_items(&mut self, state: &mut State, array: Frame, parent: Option<Frame>, key: &str) -> Step {
        state.liberties.brackets = true;
        if self.guide.field(array.child, key).is_some() {
            let mut item = state.clone();
            self.push_frame(&mut item, Kind::Object);
            if array.last == Some(Kind::Object) {
                self.fork(item.clone(), Some(Token::Reopen))?;
            }
            self.fork(item, Some(Token::OpenObject))?;
            let in_parent = |parent: &Frame| self.guide.schema().fields(parent.node).any(|field| field.name == key);
            parent.filter(in_parent).ok_or(Failure::Malformed)?;
        }
        parent.filter(|parent| parent.kind == Kind::Object && array.last.is_some()).ok_or(Failure::Malformed)?;
        self.close(state)?;
        state.next = Next::Member;
        Ok(false)
    }

    /// A comma may be missing only where what follows is plainly the next member.
    fn separator(&self, state: &mut State, byte: u8) -> Step {
        let follows_object = state.open.last().is_some_and(|frame| frame.last == Some(Kind::Object));
        let is_field = |key: Key| key.quoting == Quoting::Both && self.guide.knows(key.name);
        if byte == b',' {
            state.at += 1;
        } else if !(self.key_at(state.at).is_some_and(is_field) || (byte == b'{' && follows_object)) {
            return Err(Failure::Malformed);
        }
        Ok(false)
    }

    fn closer(&mut self, state: &mut State, closer: u8) -> Step {
        let kind = if closer == b'}' { Kind::Object } else { Kind::Array };
        let (frame, outer) = state.open.split_last().ok_or(Failure::Malformed)?;
        if frame.kind == kind {
            state.at += 1;
            return self.close(state);
        }
        // Either this closer is surplus, or the one before it is missing.
        let closes_parent = outer.last().is_some_and(|parent| parent.kind == kind);
        frame.last.ok_or(Failure::Malformed)?;
        state.liberties.brackets = true;
        self.fork(State { at: state.at + 1, next: Next::Separator, ..state.clone() }, None)?;
        if closes_parent { self.close(state) } else { Err(Failure::Malformed) }
    }

    fn rest(&mut self, state: &mut State) -> Step {
        let rest = &self.text[state.at..];
        let after_comma = lexis::skip_space(self.text, state.at + usize::from(rest.starts_with(',')));
        let is_object = !self.text.starts_with('[');
        if rest.is_empty() {
            return Ok(true);
        } else if rest.starts_with(['}', ']']) {
            state.liberties.brackets = true;
            (state.at, state.next) = (state.at + 1, Next::Rest);
        } else if is_object && self.text[after_comma..].starts_with('{') {
            (state.at, state.next) = (after_comma, Next::Value);
        } else if is_object
            && self.key_at(after_comma).is_some_and(|key| self.guide.field(self.root, key.name).is_some())
        {
            state.liberties.brackets = true;
            state.at = after_comma;
            self.open(state, Kind::Object, Token::Reopen);
        } else {
            self.spend(rest.len())?;
            let may_drop = self.place == Place::Arguments && !state.liberties.quotes && !self.repair_quotes;
            return if may_drop && prose::is_prose(rest, self.guide) { Ok(true) } else { Err(Failure::Malformed) };
        }
        Ok(false)
    }
}

/// Whether the text ends within what would be a quoted key, or just after it.
fn is_cut_key(rest: &str) -> bool {
    let bytes = rest.as_bytes();
    matches!(bytes[0], b'"' | b'\'') && lexis::next_quote(bytes, 1, bytes[0]).is_none_or(|end| end + 1 == bytes.len())
}
