//! The edits in a call's arguments, whether the tool takes a list of them or one at the top level.

use super::vocabulary::{declared_as, is_among};
use crate::edit::{Edit, Replacement};
use crate::host::Role;
use crate::schema::{Field, Node, Schema, Shape, Types};
use crate::value::{Object, Value};

const REPLACE_ALL: &str = "replace_all";

/// An `edit` tool's list of edits, and the shape of one item.
pub fn edit_item<'a>(schema: &'a Schema, root: &'a Shape) -> Option<(&'a Field, &'a Shape)> {
    let edits = declared_as(root, "edits", Some(Role::Edit))?;
    let list = schema.shapes_of(edits.node, Types::ARRAY).next()?;
    Some((edits, schema.shapes_of(list.items, Types::OBJECT).next()?))
}

/// Where a tool's arguments hold the texts of its edits.
#[derive(Debug)]
pub struct EditFields {
    /// The field that lists the edits, if there is one.
    list: Option<String>,
    old: String,
    new: String,
    pub lacks_replace_all: bool,
}

impl EditFields {
    /// `None` for a tool that is no `edit`.
    pub fn of(schema: &Schema, role: Option<Role>) -> Option<Self> {
        let ([root], Some(Role::Edit)) = (schema.shapes(Node::ROOT), role) else { return None };
        let (list, shape) =
            edit_item(schema, root).map_or((None, root), |(list, item)| (Some(list.name.clone()), item));
        let own = |shape, name| declared_as(shape, name, role).map(|field| field.name.clone());
        let lacks_replace_all = list.is_some() && own(root, REPLACE_ALL).or(own(shape, REPLACE_ALL)).is_none();
        Some(Self { list, old: own(shape, "oldText")?, new: own(shape, "newText")?, lacks_replace_all })
    }

    pub fn edits<'v>(&self, arguments: &'v Object) -> Option<Vec<Edit<'v>>> {
        let flag = |object: &Object| object.0.iter().find(|(key, _)| is_among(key, &[REPLACE_ALL]))?.1.as_loose_bool();
        let for_all = flag(arguments);
        let edit = |object: &'v Object| {
            let replaces_all = flag(object).or(for_all) == Some(true);
            Some(Edit { old: object.get(&self.old)?.as_str()?, new: object.get(&self.new)?.as_str()?, replaces_all })
        };
        let Some(list) = &self.list else { return Some(vec![edit(arguments)?]) };
        let Value::Array(items) = arguments.get(list)? else { return None };
        items.iter().map(|item| edit(item.as_object()?)).collect()
    }

    /// Puts each edit's replacements in its place, and leaves one that has `None`.
    pub fn replace(&self, arguments: &mut Object, replacements: impl Iterator<Item = Option<Vec<Replacement>>>) {
        let write = |object: &mut Object, replacement: Replacement| {
            object.set(&self.old, replacement.old_text.into());
            object.set(&self.new, replacement.new_text.into());
        };
        let Some(Value::Array(items)) = self.list.as_ref().and_then(|list| arguments.get_mut(list)) else {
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
