//! Carries the file's indentation into `newText`.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::lines::{Block, File, Line, steps};

fn columns(indent: &str) -> usize {
    indent.bytes().map(|byte| if byte == b'\t' { 8 } else { 1 }).sum()
}

fn length(indent: &str) -> isize {
    indent.len().cast_signed()
}

/// Each indentation that was sent with the one it has in the file, shallowest first. `None` if the nesting differs.
fn levels<'a>(sent: &[Line<'a>], real: &[Line<'a>]) -> Option<Vec<(&'a str, &'a str)>> {
    let mut levels = BTreeMap::new();
    for (sent, real) in sent.iter().zip(real) {
        let pair = (sent.indent, real.indent);
        if *levels.entry(columns(sent.indent)).or_insert(pair) != pair {
            return None;
        }
    }
    let levels: Vec<_> = levels.into_values().collect();
    levels.is_sorted_by(|outer, inner| columns(outer.1) < columns(inner.1)).then_some(levels)
}

pub fn has_same_nesting(sent: &[Line], real: &[Line]) -> bool {
    levels(sent, real).is_some()
}

/// The indentation of each line of `new` in the file's terms. `None` if there is more than one way to tell.
pub fn carry(file: &File, old: &Block, matched: &[Line], new: &Block) -> Option<Vec<String>> {
    let mut levels = levels(&old.lines, matched)?;
    // Then `newText` may have the file's indentation already.
    if new.lines.first().is_some_and(|line| line.indent != old.lines[0].indent && line.indent == matched[0].indent) {
        return None;
    }
    if lacks_margin(old, &levels, new) {
        return None;
    }
    let known: HashMap<_, _> = levels.iter().copied().collect();
    let is_known = new.lines.iter().all(|line| known.contains_key(line.indent));
    let comments: HashSet<_> =
        old.lines.iter().filter(|line| line.continues_comment()).map(|line| line.indent).collect();
    if comments.len() < levels.len() {
        levels.retain(|(sent, _)| !comments.contains(sent));
    }
    let scale = if is_known { None } else { Some(scale(file, &matched[0], &levels, &new.lines)?) };
    let is_unsound = |scale| misaligns(scale, &known, &new.lines) || miscounts(scale, file, matched, &new.lines);
    if scale.is_some_and(is_unsound) {
        return None;
    }
    let convert = |indent: &str| known.get(indent).map(|&real| real.to_owned()).or_else(|| scale?.apply(indent));
    let indent_of = |line: &Line| match line.indent.strip_suffix(' ') {
        Some(outer) if line.continues_comment() && !known.contains_key(line.indent) => {
            convert(outer).map(|indent| indent + " ").or_else(|| convert(line.indent))
        }
        _ => convert(line.indent),
    };
    let indents: Vec<_> = new.lines.iter().map(indent_of).collect::<Option<_>>()?;
    file.level().is_none_or(|level| super::steps::are_kept(level, &old.lines, &new.lines, &indents)).then_some(indents)
}

/// The same where `old` has the file's indentation or shows none. New lines in another style may then have drifted, or
/// be meant: a Makefile, a here-document and a raw string all mix tabs and spaces.
pub fn keep(file: &File, matched: &[Line], new: &Block) -> Option<Vec<String>> {
    let uses =
        |lines: &[Line], other| lines.iter().any(|line| line.indent.starts_with(other) && !line.continues_comment());
    let other = file.level().map(|level| if level.starts_with('\t') { ' ' } else { '\t' });
    other.is_none_or(|other| !uses(&new.lines, other) || uses(matched, other)).then(|| new.indents())
}

/// A first step that is too wide for a level shows that only the first line lost its indentation. Nothing then tells
/// how deep another line left of that step is.
fn lacks_margin(old: &Block, levels: &[(&str, &str)], new: &Block) -> bool {
    let [("", first), (sent, real), ..] = *levels else { return false };
    let is_too_wide = sent.len() > 4 && length(sent) > length(real) - length(first);
    let steps_out = |block: &Block| block.lines.iter().skip(1).any(|line| line.indent.len() < sent.len());
    is_too_wide && !first.is_empty() && !steps_out(old) && steps_out(new)
}

/// Whether lines step out of the match by a count of levels that an alignment has spoilt.
fn miscounts(scale: Scale, file: &File, matched: &[Line], new: &[Line]) -> bool {
    let Some(level) = file.level().filter(|_| new.iter().any(|line| length(line.indent) < scale.origin.0)) else {
        return false;
    };
    if scale.sent == scale.real {
        // Any width keeps an alignment, so only a step of one level tells a shift from a width that fits as well.
        let (sent, real) = scale.origin;
        let fits_a_width = [2, 4].into_iter().any(|width| sent * length(level) == real * width);
        return fits_a_width && steps(matched).chain(steps(new)).all(|(_, step)| step != level);
    }
    let depths = file.parents(&matched[0]).map(|parent| length(parent.indent)).filter(|&depth| depth < scale.origin.1);
    depths.zip(1..).any(|(depth, levels)| scale.origin.1 - depth != levels * length(level))
}

/// A new line that steps in by more than a level may be aligned to a bracket, which another width would undo.
fn misaligns(scale: Scale, known: &HashMap<&str, &str>, new: &[Line]) -> bool {
    let jumps = |pair: &[Line]| length(pair[1].indent) - length(pair[0].indent) > scale.sent;
    let is_new = |line: &Line| !known.contains_key(line.indent) && !line.continues_comment();
    scale.sent > 1 && scale.sent != scale.real && new.windows(2).any(|pair| jumps(pair) && is_new(&pair[1]))
}

/// From `origin`, each `sent` characters of indentation become `real` times `character`.
#[derive(Clone, Copy)]
struct Scale {
    origin: (isize, isize),
    sent: isize,
    real: isize,
    character: char,
}

impl Scale {
    /// The same ratio in the smallest steps that it allows: whole levels, since a part of one is an alignment.
    fn by_levels(self, level: Option<&str>) -> Self {
        let real = level.map_or(1, length);
        let divides = self.real % real == 0 && self.sent * real % self.real == 0;
        if divides { Self { sent: self.sent * real / self.real, real, ..self } } else { self }
    }

    fn apply(self, indent: &str) -> Option<String> {
        let offset = length(indent) - self.origin.0;
        let count =
            usize::try_from(self.origin.1 + offset / self.sent * self.real).ok().filter(|_| offset % self.sent == 0)?;
        Some(std::iter::repeat_n(self.character, count).collect())
    }
}

/// The one character that the indentations are made of: `Ok(None)` if they are empty, `Err` if they mix two.
fn character<'a>(indents: impl Iterator<Item = &'a str>) -> Result<Option<char>, ()> {
    let mut characters = indents.flat_map(str::chars);
    let first = characters.next();
    if characters.all(|other| Some(other) == first) { Ok(first) } else { Err(()) }
}

/// How to convert the levels that `oldText` does not show.
fn scale(file: &File, first: &Line, levels: &[(&str, &str)], new: &[Line]) -> Option<Scale> {
    let new_indents = new.iter().filter(|line| !line.continues_comment()).map(|line| line.indent);
    let sent_character = character(levels.iter().map(|level| level.0).chain(new_indents.clone())).ok()?.unwrap_or(' ');
    let real_character = character(levels.iter().map(|level| level.1)).ok()?;
    let origin = (length(levels[0].0), length(levels[0].1));
    let new_step = steps(new).map(|(_, step)| length(step)).min();

    if let Some(&(sent, real)) = levels.get(1) {
        let scale =
            Scale { origin, sent: length(sent) - origin.0, real: length(real) - origin.1, character: real_character? };
        let is_shift = scale.sent == scale.real && scale.character == sent_character;
        // Larger steps in `newText` than in `oldText` suggest that the two are written in different styles.
        let is_one_style = is_shift || new_step.is_none_or(|step| step <= scale.sent);
        let scale = scale.by_levels(file.level().filter(|_| !is_shift));
        return (is_one_style && levels.iter().all(|(sent, real)| scale.apply(sent).as_deref() == Some(real)))
            .then_some(scale);
    }

    // One level shows no width, so the widths come from `newText` and from the rest of the file.
    let file_level = file.level().or((real_character == Some('\t')).then_some("\t"));
    let character = real_character.or(file_level.and_then(|level| level.chars().next())).unwrap_or(sent_character);
    let shift = (character == sent_character).then_some(Scale { origin, sent: 1, real: 1, character });
    let Some(real) = file_level.filter(|level| level.chars().all(|c| c == character)).map(length) else { return shift };
    let leaves_whole_levels = new_indents.clone().all(|indent| (origin.0 - length(indent)).max(0) % real == 0);
    let is_same_character = shift.is_some();
    let shift = shift.filter(|_| leaves_whole_levels);
    let with_width = |sent| Scale { origin, sent, real, character };
    let widths: &[isize] = if sent_character == '\t' { &[1] } else { &[2, 4] };
    let has_same_depth = |width: isize| origin.0 > 0 && origin.0 * real == origin.1 * width;
    let closer =
        new.iter().find(|line| length(line.indent) != origin.0).filter(|line| line.rest.starts_with(['}', ')', ']']));
    let closing_step = closer
        .map(|line| origin.0 - length(line.indent))
        .filter(|&step| widths.contains(&step) && origin.0 % step == 0)
        // From a continued line, a closer steps out by more than one level.
        .filter(|_| file.parents(first).next().is_some_and(Line::opens_block));
    match new_step.or(closing_step) {
        Some(step) if step == real && is_same_character => shift,
        Some(step) if widths.contains(&step) || (step == 8 && has_same_depth(step)) => {
            // Off the levels, or under a list marker, the step may be an alignment that is meant as it stands.
            let is_on_levels = origin.0 % step == 0 && origin.1 % real == 0;
            let is_item = new.iter().any(|line| line.rest.starts_with("- "));
            let is_width = !is_same_character || has_same_depth(step) || (is_on_levels && !is_item);
            is_width.then(|| with_width(step))
        }
        // Any other step aligns a continued line, which a shift preserves.
        Some(_) => shift,
        // Lines that only step outwards may leave any number of levels at once.
        None => {
            let fits = |scale: &Scale| {
                new_indents.clone().all(|indent| scale.apply(indent).is_some_and(|it| length(&it) % real == 0))
            };
            let scales = widths.iter().filter(|&&width| origin.0 % width == 0).map(|&width| with_width(width));
            let mut fitting: Vec<_> = scales.chain(shift.filter(|_| origin.0 % real != 0)).filter(fits).collect();
            // A text that reaches the margin may as well have been shifted there.
            if fitting.len() > 1 && shift.is_none() && !new_indents.clone().any(str::is_empty) {
                fitting.retain(|scale| has_same_depth(scale.sent));
            }
            fitting.pop().filter(|_| fitting.is_empty())
        }
    }
}
