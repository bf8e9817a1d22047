//! The file's indentation for each indentation of `newText`.

use std::collections::{BTreeMap, HashMap};

use super::change::Hunk;
use super::file::{File, opens_block};
use super::language::Layout;
use super::place::Place;
use super::syntax::Enclosure;
use super::tokens::Tokens;

/// An indentation as it was sent, and as the file has it.
type Level<'a> = (&'a str, &'a str);

fn columns(indent: &str) -> usize {
    indent.chars().map(|c| if c == '\t' { 8 } else { 1 }).sum()
}

fn keeps_order(levels: &[Level]) -> bool {
    let mut sorted = BTreeMap::new();
    levels.iter().all(|&level| *sorted.entry(columns(level.0)).or_insert(level) == level)
        && sorted.values().is_sorted_by(|outer, inner| columns(outer.1) < columns(inner.1))
}

/// Whether lines nest alike in both. A first line without indentation may just start at its text, if the others show
/// theirs.
pub fn has_same_nesting<'a>(lines: impl Iterator<Item = Level<'a>>) -> bool {
    let lines: Vec<_> = lines.collect();
    keeps_order(&lines)
        || matches!(&lines[..], [("", _), rest @ ..]
            if keeps_order(rest) && rest.iter().all(|(sent, real)| sent.is_empty() == real.is_empty()))
}

/// Whose indentation `newText` is written in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Terms {
    OldText,
    File,
    Unknown,
    /// `oldText` has the file's indentation.
    Same,
    /// The host would write it as it stands.
    AsSent,
}

pub struct Levels<'a> {
    /// The indentation that a block adds in the file.
    step: Option<&'a str>,
    shown: Vec<Level<'a>>,
    /// `None` for an indentation that stands for several in the file.
    real: HashMap<&'a str, Option<String>>,
    is_ordered: bool,
    /// The first line is indented in the file, and `oldText` does not tell whether it left out all margins or that one.
    hides_margin: bool,
    terms: Terms,
}

impl<'a> Levels<'a> {
    /// `None` if some lines of `new` follow `old` and others the file.
    pub fn new(file: &'a File, old: &Tokens<'a>, place: &Place<'a>, new: &Tokens, hunks: &[Hunk]) -> Option<Self> {
        let syntax = file.syntax();
        // A line inside brackets or a docstring has no depth of its own, so it counts only for new lines in there,
        // or for want of others.
        let continues = |index| file.language.layout == Layout::Nested && !syntax.nests_at(place.offset(index));
        let indents = |hunk: &Hunk| {
            let is_kept = !hunk.adds() && old.gap(*hunk.old.end()) == new.gap(*hunk.new.end());
            !is_kept && hunk.new.clone().any(|index| index == 0 || new.breaks_at(index))
        };
        let shows_depth = |index| !continues(index) && old.indent(index).is_some_and(|indent| !indent.is_empty());
        let counts_inner_lines = !(0..old.count()).any(shows_depth)
            || hunks.iter().any(|hunk| indents(hunk) && hunk.old.clone().any(continues));
        let level = |index: usize| {
            let is_shown = index < old.count() || old.indent(index).is_some_and(|indent| !indent.is_empty());
            old.indent(index).zip(place.indent(index)).filter(|_| {
                let is_quoted = syntax.enclosure(place.offset(index)) == Some(Enclosure::Quoted);
                is_shown && !is_quoted && (counts_inner_lines || !continues(index))
            })
        };
        let mut shown: Vec<_> = (1..=old.count()).filter_map(level).collect();
        let is_bare = old.gap(0).is_empty();
        let hides_margin = level(0).is_some_and(|(_, margin)| {
            let is_shifted =
                !shown.is_empty() && shown.iter().all(|(sent, real)| real.strip_prefix(margin) == Some(sent));
            is_bare && !margin.is_empty() && !is_shifted
        });
        shown.extend(level(0).filter(|_| !hides_margin));

        let mut real = HashMap::new();
        for &(sent, own) in &shown {
            let known: &mut Option<String> = real.entry(sent).or_insert_with(|| Some(own.into()));
            known.take_if(|known| known != own);
        }
        let terms = if place.is_loose_match {
            Terms::AsSent
        } else if shown.iter().all(|(sent, real)| sent == real) {
            Terms::Same
        } else {
            terms(old, new, hunks, &shown, level)?
        };
        Some(Self { step: file.step(), is_ordered: keeps_order(&shown), shown, real, hides_margin, terms })
    }

    /// Whether a line that is indented alike in both texts has stayed at its depth.
    pub fn follow_old_text(&self) -> bool {
        self.terms != Terms::File
    }

    /// The indentation for a line that the edit adds or moves. `above` is the line before it in `newText`, with its
    /// indentation as sent and as corrected.
    pub fn convert(&mut self, sent: &'a str, line: &str, above: Option<(&str, Level)>) -> Option<String> {
        if matches!(self.terms, Terms::AsSent | Terms::File) {
            return Some(sent.into());
        }
        if self.terms == Terms::Same {
            return self.may_stand(sent, line, above).then(|| sent.into());
        }
        let real = match self.real.get(sent) {
            Some(real) => real.clone()?,
            None => self.step_in(sent, line, above?)?,
        };
        let is_certain =
            (real == sent && self.real.contains_key(sent)) || (self.terms == Terms::OldText && self.is_ordered);
        let stays_aligned = above.is_none_or(|(above, (outer, outer_real))| {
            let step = sent.strip_prefix(outer).filter(|step| is_aligned(above, step));
            step.is_none_or(|step| real.strip_prefix(outer_real) == Some(step))
        });
        // The level may have been shown by a line that is only aligned there.
        let stays_in_block = above.zip(self.step).is_none_or(|((above, (outer, outer_real)), step)| {
            !opens_block(above) || sent.len() <= outer.len() || real.strip_prefix(outer_real) == Some(step)
        });
        self.real.insert(sent, Some(real.clone()));
        (is_certain && stays_aligned && stays_in_block).then_some(real)
    }

    /// Where `oldText` shows no drift, a new line may still show one.
    fn may_stand(&self, sent: &str, line: &str, above: Option<(&str, Level)>) -> bool {
        let is_too_shallow = above.is_none_or(|(above, (_, outer))| {
            sent.is_empty() || (opens_block(above) && columns(sent) <= columns(outer))
        });
        let is_other_style = || {
            self.step.is_some_and(|step| !sent.is_empty() && sent.starts_with('\t') != step.starts_with('\t'))
                && !line.starts_with('*')
        };
        let is_shown = self.real.contains_key(sent) && above.is_some();
        is_shown || !((self.hides_margin && is_too_shallow) || is_other_style())
    }

    /// A level that `oldText` does not show is known only as one step into a block, as aligned, or as the ` *` of a comment.
    fn step_in(&self, sent: &str, line: &str, (above, (outer, outer_real)): (&str, Level)) -> Option<String> {
        let step = sent.strip_prefix(outer)?;
        // Up to four spaces may as well be a step.
        if (is_aligned(above, step) && step.len() > 4)
            || (step == " " && line.starts_with('*') && above.starts_with("/*"))
        {
            return Some([outer_real, step].concat());
        }
        let real_step = self.step.filter(|_| opens_block(above) && matches!(step, "\t" | "  " | "    "))?;
        let count = |indent: &str, step: &str| {
            let count = indent.len() / step.len();
            (indent == step.repeat(count)).then_some(count.cast_signed())
        };
        let shift = |&(sent, real): &Level| Some(count(sent, step)? - count(real, real_step)?);
        let first = shift(self.shown.first()?)?;
        // A single level does not tell a shift from another width, so it may show only one of the two.
        let is_clear = first == 0 || step == real_step || self.shown.iter().any(|level| *level != self.shown[0]);
        (is_clear && self.shown.iter().all(|level| shift(level) == Some(first)))
            .then(|| [outer_real, real_step].concat())
    }
}

/// Each line of `new` that keeps or replaces a drifted line shows whose indentation it has.
fn terms<'a>(
    old: &Tokens,
    new: &Tokens,
    hunks: &[Hunk],
    shown: &[Level],
    level: impl Fn(usize) -> Option<Level<'a>>,
) -> Option<Terms> {
    let is_bare = old.gap(0).is_empty();
    // Read as the file's, its indentation would not be inside the block that the line above opens.
    let leaves_block_empty = |source: usize| {
        let above = (0..source).rfind(|&index| old.indent(index).is_some())?;
        Some(opens_block(old.stretch(&(above..source))) && columns(level(source)?.0) <= columns(level(above)?.1))
    };
    let vote = |index: usize, source: usize| {
        let (indent, (sent, real)) = (new.indent(index).filter(|_| index < new.count())?, level(source)?);
        let follows_old = indent == sent && !(is_bare && source == 0 && index == 0);
        (sent != real).then_some(())?;
        if follows_old { Some(Terms::OldText) } else { (indent == real).then_some(Terms::File) }
    };
    let mut first = vote(0, 0);
    // Lines that a new block takes in have moved, and its first line stands where they stood.
    let mut block: Option<&str> = None;
    let votes = hunks.iter().flat_map(|hunk| {
        let (start, end) = (*hunk.new.start(), *hunk.new.end());
        let (kept, added) = (vote(end, *hunk.old.end()), vote(start, *hunk.old.start()));
        block.take_if(|outer| new.indent(end).is_some_and(|indent| columns(indent) <= columns(outer)));
        let is_deeper = |outer: &&str| new.indent(end).is_some_and(|indent| columns(indent) > columns(outer));
        if !hunk.removes() && added == Some(Terms::OldText) && kept != added && new.indent(start).iter().any(is_deeper)
        {
            block = block.or(new.indent(start));
            first.take_if(|_| start == 0);
            // They may only seem to have moved, because they are written at the file's depth.
            return [added.filter(|_| kept.is_none() || leaves_block_empty(*hunk.old.start()) == Some(true)), None];
        }
        let after_kept = hunk.removes() && (hunk.adds() || first.is_none());
        [kept, added.filter(|_| after_kept)].map(|vote| vote.filter(|&vote| block.is_none() || vote != Terms::File))
    });
    let mut votes = votes.collect::<Vec<_>>().into_iter().chain([first]).flatten();
    let Some(terms) = votes.next() else { return Some(Terms::Unknown) };
    // After a plain shift, lines at the file's depth may as well have been moved there on purpose.
    let shift = |(sent, real): &Level| columns(sent).cast_signed() - columns(real).cast_signed();
    let mixes_styles = shown.iter().any(|(sent, real)| !sent.starts_with(real) && !real.starts_with(sent));
    let is_shift = !mixes_styles && shown.iter().all(|level| shift(level) == shift(&shown[0]));
    (votes.all(|vote| vote == terms) && !(terms == Terms::File && is_shift)).then_some(terms)
}

/// Whether `step` leads to the text after a bracket that `above` leaves open, or after its list marker.
fn is_aligned(above: &str, step: &str) -> bool {
    let Some((before, inside)) = above.split_at_checked(step.len()).filter(|_| !step.contains('\t')) else {
        return false;
    };
    let stays_open = || inside.matches([')', ']', '}']).count() <= inside.matches(['(', '[', '{']).count();
    before == "- " || (before.ends_with(['(', '[', '{']) && !inside.is_empty() && stays_open() && !opens_block(above))
}
