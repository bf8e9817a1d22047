//! The edits in a call's arguments, whether the tool takes a list of them or one at the top level.

use std::path::PathBuf;

use super::attempt::Target;
use super::vocabulary::{declared_as, is_among};
use crate::edit::{Edit, Replacement};
use crate::host::Role;
use crate::schema::Shape;
use crate::value::{Object, Value};

const REPLACE_ALL: &str = "replace_all";

pub struct EditCall<'a> {
    target: Target<'a>,
    /// The field that lists the edits, if there is one.
    list: Option<&'a str>,
    shape: &'a Shape,
    old: &'a str,
    new: &'a str,
}

impl<'a> EditCall<'a> {
    pub fn of(target: Target<'a>) -> Option<Self> {
        let root = target.compiled.root().filter(|_| target.is(Role::Edit))?;
        let (list, shape) = target.edit_item().map_or((None, root), |(list, item)| (Some(&*list.name), item));
        let own = |name| declared_as(shape, name, target.role()).map(|field| &*field.name);
        Some(Self { target, list, shape, old: own("oldText")?, new: own("newText")? })
    }

    pub fn lacks_replace_all(&self) -> bool {
        self.list.is_some()
            && self.target.own(REPLACE_ALL).is_none()
            && declared_as(self.shape, REPLACE_ALL, self.target.role()).is_none()
    }

    /// Its absolute path and its text.
    pub fn file(&self, arguments: &Object) -> Option<(PathBuf, String)> {
        let path = self.target.text_of(arguments, "path")?;
        Some((self.target.options.project?.resolve(path), self.target.local_file(path)?))
    }

    pub fn edits<'v>(&self, arguments: &'v Object) -> Option<Vec<Edit<'v>>> {
        let flag = |object: &Object| object.0.iter().find(|(key, _)| is_among(key, &[REPLACE_ALL]))?.1.as_loose_bool();
        let for_all = flag(arguments);
        let edit = |object: &'v Object| {
            let replaces_all = flag(object).or(for_all) == Some(true);
            Some(Edit { old: object.get(self.old)?.as_str()?, new: object.get(self.new)?.as_str()?, replaces_all })
        };
        let Some(list) = self.list else { return Some(vec![edit(arguments)?]) };
        let Value::Array(items) = arguments.get(list)? else { return None };
        items.iter().map(|item| edit(item.as_object()?)).collect()
    }

    /// Puts each edit's replacements in its place, and leaves one that has `None`.
    pub fn replace(&self, arguments: &mut Object, replacements: impl Iterator<Item = Option<Vec<Replacement>>>) {
        let write = |object: &mut Object, replacement: Replacement| {
            object.set(self.old, replacement.old_text.into());
            object.set(self.new, replacement.new_text.into());
        };
        let Some(Value::Array(items)) = self.list.and_then(|list| arguments.get_mut(list)) else {
            return replacements.flatten().flatten().for_each(|replacement| write(arguments, replacement));
        };
        for (item, replacements) in std::mem::take(items).into_iter().zip(replacements) {
            match (item, replacements) {
                (Value::Object(mut item), Some(replacements)) => {
                    for replacement in replacements {
                        write(&mut item, replacement);
                        items.push(Value::Object(item.clone()));
                    }
                }
                (item, _) => items.push(item),
            }
        }
    }
}
