//! Judges failed edits on the files that the conversation shows.

use std::path::{Path, PathBuf};

use memchr::memmem;

use super::calls::SavedCall;
use super::findings::Findings;
use super::rebuilt::{RebuiltFile, RebuiltFiles};
use crate::conversation::Conversation;
use crate::edit::matching::{fuzzy, to_lf};
use crate::host::{Mishap, PI, Role};
use crate::project::Project;
use crate::repair::{Provenance, Status, Tool, Verdict};
use crate::value::Value;

/// Each is judged again at every read of its file.
const MOST_WAITING: usize = 8;
/// No real file has this many lines.
const LAST_LINE: f64 = 1e9;

struct FailedEdit {
    call: SavedCall,
    path: PathBuf,
    mishap: Mishap,
}

pub struct Edits {
    /// Only resolves paths.
    pub folder: Project,
    files: RebuiltFiles,
    /// Edits that cannot be judged yet. A model mostly reads the file next, which shows what a formatter made of it.
    waiting: Vec<FailedEdit>,
}

impl Edits {
    pub fn new() -> Self {
        Self { folder: Project::new(""), files: RebuiltFiles::default(), waiting: Vec::new() }
    }

    fn file_of<'a>(&self, call: &SavedCall, conversation: &'a Conversation) -> Option<(&'a Tool, PathBuf)> {
        let tool = conversation.tools().toolbox().named(&call.tool)?;
        let is_file_tool = matches!(tool.role(), Some(Role::Read | Role::Write | Role::Edit));
        (is_file_tool && tool.spec.provenance == Provenance::BuiltIn).then_some(())?;
        Some((tool, self.folder.resolve(tool.path_in(call.arguments()?)?)))
    }

    /// Learns from a call that ran.
    pub fn learn(&mut self, call: &SavedCall, output: Option<&str>, conversation: &Conversation, found: &mut Findings) {
        let field = |name| call.sent_arguments()?.get(name);
        if let Some(command) = field("command").and_then(Value::as_str) {
            self.files.note_command(command);
        }
        let (Some(output), Some(arguments)) = (output, call.arguments()) else { return };
        let Some((tool, path)) = self.file_of(call, conversation) else { return };
        match tool.role() {
            Some(Role::Read) => {
                let offset = field("offset").and_then(Value::as_loose_number).unwrap_or_default();
                #[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it is clamped")]
                let first = (offset - 1.0).clamp(0.0, LAST_LINE) as usize;
                let text = (PI.file_text)(output);
                self.files.at(&path).show(first, text, text.len() == output.len());
                self.judge_waiting(&path, conversation, found);
            }
            Some(Role::Write) => {
                self.give_up(Some(&path), found);
                *self.files.at(&path) = RebuiltFile::default();
                tool.content_in(arguments).into_iter().for_each(|text| self.files.at(&path).show(0, text, true));
            }
            Some(Role::Edit) => {
                let (edits, file) = (tool.edits_in(arguments), self.files.at(&path));
                // An edit that fits the rebuilt file vouches for it.
                if self.waiting.iter().any(|edit| edit.path == path) && all_apply(&edits, &file.text()) {
                    file.is_in_doubt = false;
                    self.judge_waiting(&path, conversation, found);
                }
                self.give_up(Some(&path), found);
                self.files.at(&path).replace(&edits);
            }
            _ => {}
        }
    }

    /// Counts an edit whose old text was not in the file once, now or when more of the file is known.
    pub fn missed(&mut self, call: SavedCall, mishap: Mishap, conversation: &Conversation, found: &mut Findings) {
        let Some((_, path)) = self.file_of(&call, conversation) else {
            return found.model(&call.route).not_judged.failed_edits += 1;
        };
        if self.waiting.len() == MOST_WAITING {
            found.model(&self.waiting.remove(0).call.route).not_judged.failed_edits += 1;
        }
        self.waiting.push(FailedEdit { call, path: path.clone(), mishap });
        self.judge_waiting(&path, conversation, found);
    }

    /// Whether an edit that never got to its file is known to miss it even when repaired.
    pub fn would_miss(&mut self, call: &SavedCall, conversation: &Conversation) -> bool {
        let edit = self.file_of(call, conversation).filter(|(tool, _)| tool.role() == Some(Role::Edit));
        let Some(file) = edit.map(|(_, path)| self.files.at(&path)) else { return false };
        file.is_whole() && !file.is_in_doubt && judge(call, &file.text(), conversation).is_some_and(|(_, works)| !works)
    }

    /// Counts as not judged the edits that wait for a file, or for any.
    pub fn give_up(&mut self, path: Option<&Path>, found: &mut Findings) {
        for edit in self.waiting.extract_if(.., |edit| path.is_none_or(|path| path == edit.path)) {
            found.model(&edit.call.route).not_judged.failed_edits += 1;
        }
    }

    fn judge_waiting(&mut self, path: &Path, conversation: &Conversation, found: &mut Findings) {
        let file = self.files.at(path);
        if file.is_in_doubt || !self.waiting.iter().any(|edit| edit.path == path) {
            return;
        }
        let text = file.text();
        self.waiting.retain(|edit| {
            let is_explained = edit.path == path && fails_as_recorded(edit, &text, conversation) == Some(true);
            let Some((verdict, works)) = is_explained.then(|| judge(&edit.call, &text, conversation)).flatten() else {
                return true;
            };
            if works {
                found.count_saved(&edit.call, &verdict.rules);
            } else if matches!(verdict.status, Status::Asked(_) | Status::Refused(_)) {
                found.model(&edit.call.route).count_verdict(&verdict.status, &verdict.rules);
            }
            // Its place may be among the lines that were never shown.
            !works && verdict.runs() && !file.is_whole()
        });
    }
}

/// A rebuilt file in which the edit would have worked is not the file that it met.
fn fails_as_recorded(edit: &FailedEdit, text: &str, conversation: &Conversation) -> Option<bool> {
    let (Mishap::MissedEdit(index) | Mishap::RepeatedEdit(index)) = edit.mishap else { return None };
    let edits = conversation.tools().toolbox().named(&edit.call.tool)?.edits_in(edit.call.arguments()?);
    let recorded = if edit.mishap == Mishap::MissedEdit(index) { 0 } else { 2 };
    Some(places(edits.get(index)?.0, &fuzzy(text)) == recorded)
}

/// The verdict on an edit of a file that holds `text`, and whether the edit would then work.
fn judge(call: &SavedCall, text: &str, conversation: &Conversation) -> Option<(Verdict, bool)> {
    let tool = conversation.tools().toolbox().named(&call.tool)?;
    let project = Project::of_one_file(tool.path_in(call.arguments()?)?, text.to_owned());
    let verdict = conversation.judge_call_in(&project, call.sent.clone());
    let applies = |arguments| all_apply(&tool.edits_in(arguments), text);
    let works = verdict.status == Status::Repaired && verdict.arguments.first().is_some_and(applies);
    Some((verdict, works))
}

fn all_apply(edits: &[(&str, &str)], text: &str) -> bool {
    let text = fuzzy(text);
    !edits.is_empty() && edits.iter().all(|(old, _)| places(old, &text) == 1)
}

/// How often Pi finds an old text: never, once, or twice for more.
fn places(old: &str, fuzzy_text: &str) -> usize {
    memmem::find_iter(fuzzy_text.as_bytes(), &fuzzy(&to_lf(old))).take(2).count()
}
