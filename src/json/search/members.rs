//! The steps between values: keys, commas, and brackets that are missing or surplus.

use super::{Frame, Next, Progress, Search, State, ValueKind};
use crate::json::lexis::{self, Key, Quoting};
use crate::json::tape::Token;
use crate::json::{Failure, Place, prose};
use crate::schema::{Node, Types};
use crate::text::has_ellipsis;

impl Search<'_> {
    pub(super) fn member(&mut self, state: &mut State, byte: u8) -> Progress {
        let (frame, parent) = match *state.open.as_slice() {
            [.., parent, frame] => (frame, Some(parent)),
            [frame] => (frame, None),
            [] => return Err(Failure::Malformed),
        };
        if frame.kind == ValueKind::Array {
            return match self.key_at(state.at) {
                Some(key) => self.key_among_items(state, frame, parent, key.name),
                None => self.value(state, byte),
            };
        }
        let takes_more_items = frame.last.is_some() && self.takes_only_flat_arrays(frame.child);
        let key = lexis::key(self.text, state.at);
        let may_be_item = takes_more_items && frame.last != Some(ValueKind::Array);
        let is_key = |key: &Key| key.quoting != Quoting::OpeningOnly || (self.guide.knows(key.name) && !may_be_item);
        if let Some(key) = key.filter(is_key) {
            let child = self.guide.field(frame.node, key.name);
            state.liberties.misplaced_key |= child.is_none() && self.guide.declares_anywhere(key.name);
            state.liberties.stray_key |= state.liberties.quotes && !self.guide.knows(key.name);
            if key.quoting == Quoting::Both && child.is_some() {
                (state.liberties.may_be_cut, state.liberties.mended_end) = (false, false);
            }
            state.open.pop();
            state.open.push(Frame { child: child.unwrap_or(Node::ANY), ..frame });
            self.tokens.push(Token::Key(key.name));
            (state.at, state.next) = (key.end, Next::Value);
            return Ok(false);
        }
        let in_array = parent.is_some_and(|parent| parent.kind == ValueKind::Array);
        if is_cut_key(&self.text[state.at..]) {
            return Err(Failure::CutOff);
        }
        state.liberties.mend_brackets();
        match (takes_more_items && matches!(byte, b'{' | b'"' | b'\'' | b'-' | b'0'..=b'9'), byte == b'{' && in_array) {
            (true, false) => {
                let token = if frame.last == Some(ValueKind::Array) { Token::Reopen } else { Token::Wrap };
                Ok(self.open(state, ValueKind::Array, token))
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
    fn key_among_items(&mut self, state: &mut State, array: Frame, parent: Option<Frame>, key: &str) -> Progress {
        state.liberties.mend_brackets();
        if self.guide.field(array.child, key).is_some() {
            let mut item = state.clone();
            self.push_frame(&mut item, ValueKind::Object);
            if array.last == Some(ValueKind::Object) {
                self.fork(item.clone(), Some(Token::Reopen))?;
            }
            self.fork(item, Some(Token::OpenObject))?;
            let in_parent = |parent: &Frame| self.guide.schema().fields(parent.node).any(|field| field.name == key);
            parent.filter(in_parent).ok_or(Failure::Malformed)?;
        }
        parent.filter(|parent| parent.kind == ValueKind::Object && array.last.is_some()).ok_or(Failure::Malformed)?;
        self.close(state)?;
        state.next = Next::Member;
        Ok(false)
    }

    /// A comma may be missing only where what follows is plainly the next member.
    pub(super) fn separator(&self, state: &mut State, byte: u8) -> Progress {
        let follows_object = state.open.last().is_some_and(|frame| frame.last == Some(ValueKind::Object));
        let is_field = |key: Key| key.quoting == Quoting::Both && self.guide.knows(key.name);
        if byte == b',' {
            state.at += 1;
            let is_trailing = self.text[lexis::skip_space(self.text, state.at)..].starts_with(['}', ']']);
            state.liberties.mended_end |= is_trailing && state.liberties.may_be_cut;
        } else if !(self.key_at(state.at).is_some_and(is_field) || (byte == b'{' && follows_object)) {
            return Err(Failure::Malformed);
        }
        Ok(false)
    }

    pub(super) fn closer(&mut self, state: &mut State, closer: u8) -> Progress {
        let kind = if closer == b'}' { ValueKind::Object } else { ValueKind::Array };
        let (frame, outer) = state.open.split_last().ok_or(Failure::Malformed)?;
        if frame.is_tuple {
            return Err(Failure::Malformed);
        }
        if frame.kind == kind {
            state.at += 1;
            return self.close(state);
        }
        // Either this closer is surplus, or the one before it is missing.
        let closes_parent = outer.last().is_some_and(|parent| parent.kind == kind);
        frame.last.ok_or(Failure::Malformed)?;
        state.liberties.mend_brackets();
        self.fork(State { at: state.at + 1, next: Next::Separator, ..state.clone() }, None)?;
        if closes_parent { self.close(state) } else { Err(Failure::Malformed) }
    }

    pub(super) fn rest(&mut self, state: &mut State) -> Progress {
        let rest = &self.text[state.at..];
        let after_comma = lexis::skip_space(self.text, state.at + usize::from(rest.starts_with(',')));
        let is_object = !matches!(self.tokens.first(), Some(Token::OpenArray));
        if rest.is_empty() {
            return Ok(true);
        } else if rest.starts_with(['}', ']']) {
            state.liberties.mend_brackets();
            (state.at, state.next) = (state.at + 1, Next::Rest);
        } else if is_object && self.text[after_comma..].starts_with('{') {
            state.liberties.mended_end |= state.liberties.may_be_cut;
            (state.at, state.next) = (after_comma, Next::Value);
        } else if is_object
            && self.key_at(after_comma).is_some_and(|key| self.guide.field(self.root, key.name).is_some())
        {
            state.liberties.mend_brackets();
            state.at = after_comma;
            self.open(state, ValueKind::Object, Token::Reopen);
        } else {
            return self.trailer(state, is_object);
        }
        Ok(false)
    }

    /// Drops what follows the JSON, if it is no part of the call.
    fn trailer(&mut self, state: &mut State, follows_object: bool) -> Progress {
        let rest = &self.text[state.at..];
        self.spend(rest.len())?;
        // Objects in a value are a list without its brackets, and a comma promises another.
        let may_go_on =
            follows_object && self.place == Place::Value && self.guide.schema().takes(self.root, Types::ARRAY);
        let last = rest.strip_prefix([',', ';']).filter(|_| !may_go_on).map_or(rest, str::trim_start);
        let is_comment = lexis::opens_comment(last)
            && !last.contains(['\n', '"', '}'])
            && !has_ellipsis(last)
            && !state.liberties.brackets;
        if last.is_empty() || is_comment || prose::is_closing_tags(last) {
            state.liberties.mended_end |= state.liberties.quotes || state.liberties.may_be_cut;
            return Ok(true);
        }
        let may_drop = self.place == Place::Arguments && !state.liberties.quotes && !self.repair_quotes;
        // The prose could be the rest of a string that holds `"}` and was then cut off.
        self.tokens.push(Token::Guess);
        if may_drop && prose::is_prose(rest, self.guide) { Ok(true) } else { Err(Failure::Malformed) }
    }
}

/// Whether the text ends within what would be a quoted key, or just after it.
fn is_cut_key(rest: &str) -> bool {
    let bytes = rest.as_bytes();
    matches!(bytes[0], b'"' | b'\'') && lexis::next_quote(bytes, 1, bytes[0]).is_none_or(|end| end + 1 == bytes.len())
}
