//! Finds every reading of loose JSON. Where the text forks, one way is followed and the other kept for later.

mod members;
mod values;

use super::lexis::{self, Key, Quoting};
use super::quotes::Endings;
use super::tape::Token;
use super::{Failure, Guide, Place};
use crate::limits::{DEEPEST_NESTING, MOST_VALUES};
use crate::schema::{Node, Types};
use crate::text::has_ellipsis;

/// A text that needs more work than this many times its length has too many readings to trust one.
const WORK_PER_BYTE: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum ValueKind {
    Scalar,
    Object,
    Array,
}

#[derive(Debug, Clone, Copy)]
struct Frame {
    kind: ValueKind,
    node: Node,
    /// The schema of the value being read, or last read, in this container.
    child: Node,
    last: Option<ValueKind>,
    /// An array in Python's round brackets.
    is_tuple: bool,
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
    /// No field of the tool has followed a string whose last quote may be its own, so the text may be cut off in it.
    may_be_cut: bool,
    /// What follows that string needed a repair too, as a cut after the content's own `"}}` or `",}` would.
    mended_end: bool,
    /// A comment stands for something left out, as `/* ... */` does, or follows surplus closers, as one in code would.
    doubtful_comment: bool,
}

impl Liberties {
    fn mend_brackets(&mut self) {
        self.brackets = true;
        self.mended_end |= self.may_be_cut;
    }

    fn mend_quotes(&mut self) {
        (self.quotes, self.may_be_cut) = (true, true);
    }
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
type Progress = Result<bool, Failure>;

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
                    let is_guess = state.liberties.mended_end || state.liberties.doubtful_comment;
                    self.tokens.extend(is_guess.then_some(Token::Guess));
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
            self.skip_gap(state)?;
            let in_tuple = state.open.last().is_some_and(|frame| frame.is_tuple);
            let step = match (std::mem::replace(&mut state.next, Next::Member), self.text.as_bytes().get(state.at)) {
                (Next::Ending(endings), _) => self.ending(state, endings),
                (Next::Rest, _) => self.rest(state),
                (_, None) => Err(Failure::CutOff),
                (Next::Value, Some(&byte)) => self.value(state, byte),
                (Next::Member | Next::Separator, Some(b')')) if in_tuple => {
                    state.at += 1;
                    self.close(state)
                }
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

    /// Passes spaces and comments. Beside quotes that needed repair, a comment could be the content's own.
    fn skip_gap(&mut self, state: &mut State) -> Result<(), Failure> {
        loop {
            state.at = lexis::skip_space(self.text, state.at);
            let rest = &self.text[state.at..];
            if self.repair_quotes || !lexis::opens_comment(rest) {
                return Ok(());
            }
            let Some(comment) = lexis::comment(rest) else { return self.spend(rest.len()) };
            let after = rest[comment.len()..].trim_start_matches(lexis::is_space);
            // An unquoted `/**/*.md` is a value.
            if matches!(state.next, Next::Value) && !comment.contains(' ') && !after.starts_with(['"', '\'', '{', '['])
            {
                return self.spend(comment.len());
            }
            state.liberties.doubtful_comment |= has_ellipsis(comment)
                || (state.open.is_empty() && (state.liberties.brackets || state.liberties.may_be_cut));
            state.at += comment.len();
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

    fn push_frame(&self, state: &mut State, kind: ValueKind) {
        let node = state.open.last().map_or(self.root, |parent| parent.child);
        let schema = self.guide.schema();
        // An object where an array of them is expected is that array's first item.
        let is_item = kind == ValueKind::Object && !schema.takes(node, Types::OBJECT);
        let node = if is_item { self.item_of(node) } else { node };
        let is_list_of_calls = kind == ValueKind::Array && state.open.is_empty() && self.place == Place::Arguments;
        let child = if is_list_of_calls { node } else { self.item_of(node) };
        state.open.push(Frame { kind, node, child, last: None, is_tuple: false });
        state.next = Next::Member;
    }

    fn open(&mut self, state: &mut State, kind: ValueKind, token: Token<'a>) -> bool {
        self.push_frame(state, kind);
        self.tokens.push(token);
        false
    }

    fn finish(&mut self, state: &mut State, kind: ValueKind, token: Token<'a>) -> bool {
        self.tokens.push(token);
        state.next = Next::Rest;
        if let Some(parent) = state.open.last_mut() {
            parent.last = Some(kind);
            state.next = Next::Separator;
        }
        false
    }

    fn close(&mut self, state: &mut State) -> Progress {
        let frame = state.open.pop().ok_or(Failure::Malformed)?;
        Ok(self.finish(state, frame.kind, Token::Close))
    }

    /// A key that cannot be mistaken for a value.
    fn key_at(&self, at: usize) -> Option<Key<'a>> {
        lexis::key(self.text, at).filter(|key| match key.quoting {
            Quoting::Both => true,
            Quoting::None | Quoting::ClosingOnly => self.guide.knows(key.name),
            Quoting::OpeningOnly => false,
        })
    }
}
