//! Walks a value beside its schema, and applies the value rules where the two do not agree.

use super::attempt::Attempt;
use super::refusal::{MISSING_FIELD, NULL_REQUIRED, OrRefusal, Refusal, WRONG_VALUE};
use super::rule::Rules;
use crate::json::Failure;
use crate::limits::DEEPEST_NESTING;
use crate::schema::{Node, Others, Shape, Types};
use crate::value::{Object, Value};

impl Attempt<'_> {
    /// Applies every rule to one call's arguments.
    pub fn repair(&mut self, arguments: Object) -> OrRefusal<Object> {
        let mut arguments = self.check(arguments)?;
        for (_, apply) in self.target.hooks(|all| &all.valid) {
            apply(self, &mut arguments)?;
        }
        Ok(arguments)
    }

    /// Applies the rules that make arguments fit, and validates what they leave.
    pub fn check(&mut self, mut arguments: Object) -> OrRefusal<Object> {
        for (_, apply) in self.target.hooks(|all| &all.sent) {
            apply(self, &mut arguments)?;
        }
        let mut value = Value::Object(arguments);
        self.conform(Node::ROOT, &mut value)?;
        let mut arguments = value.into_object().unwrap_or_default();
        for (_, apply) in self.target.hooks(|all| &all.conformed) {
            apply(self, &mut arguments)?;
        }
        let value = Value::Object(arguments);
        let complete = self.require_fields(Node::ROOT, &value);
        let arguments = value.into_object().unwrap_or_default();
        match (complete, self.schema().violation(&arguments)) {
            (_, Some(violation)) if violation.of_pattern => Err(Refusal::from(violation)),
            (Err(refusal), _) => Err(refusal.left_to_host()),
            (Ok(()), Some(violation)) => Err(Refusal::from(violation).left_to_host()),
            (Ok(()), None) => Ok(arguments),
        }
    }

    /// Makes `value` fit `node`, or says why it cannot. A missing field is left for `require_fields`.
    pub fn conform(&mut self, node: Node, value: &mut Value) -> OrRefusal {
        if node == Node::ANY {
            return Ok(());
        }
        if self.depth > DEEPEST_NESTING || !self.target.fuel.burn(1) {
            return Err(Failure::OverLimit.into());
        }
        let mut admitting = self.schema().shapes(node).iter().filter(|shape| shape.admits(value));
        match (admitting.next(), admitting.next()) {
            (None, _) => self.convert(node, value),
            _ if !value.is_container() => Ok(()),
            (Some(shape), None) => self.descend(shape, value),
            (Some(_), Some(_)) => self.choose_branch(node, value),
        }
    }

    pub fn descend(&mut self, shape: &Shape, value: &mut Value) -> OrRefusal {
        self.depth += 1;
        let outcome = match value {
            Value::Object(object) => self.conform_fields(shape, object),
            Value::Array(items) => items.iter_mut().enumerate().try_for_each(|(index, item)| {
                self.conform(shape.item(index), item).map_err(|refusal| refusal.in_item(index))
            }),
            _ => Ok(()),
        };
        self.depth -= 1;
        outcome
    }

    fn conform_fields(&mut self, shape: &Shape, object: &mut Object) -> OrRefusal {
        for (_, apply) in self.target.hooks(|all| &all.fields) {
            apply(self, shape, object)?;
        }
        for (key, value) in &mut object.0 {
            let field = shape.field(key);
            let node = field.map_or_else(|| shape.node_of(key), |field| field.node);
            self.conform(node, value).map_err(|refusal| refusal.in_field(key))?;
            if let Some(field) = field {
                self.target.hooks(|all| &all.field).for_each(|(_, apply)| apply(self, field, value));
            }
        }
        Ok(())
    }

    /// Several branches of a union take this kind of container.
    fn choose_branch(&mut self, node: Node, value: &mut Value) -> OrRefusal {
        let (schema, fuel) = (self.schema(), self.target.fuel);
        let branches = || schema.shapes_of(node, Types::of(value));
        let fitting: Vec<_> = branches().filter(|shape| schema.fits(shape, value, fuel)).collect();
        if let [shape] = fitting[..] {
            return self.descend(shape, value);
        }
        let candidates: Vec<_> = if fitting.is_empty() { branches().collect() } else { fitting.clone() };
        let outcomes = candidates.into_iter().map(|shape| self.trial(shape, value.clone())).collect::<Vec<_>>();
        match self.only_reading(node, outcomes) {
            Ok(reading) => *value = reading,
            Err(refusal) if fitting.is_empty() => return Err(refusal),
            Err(_) => {}
        }
        Ok(())
    }

    /// Conforms a candidate to one shape, without yet counting the rules that it needed.
    fn trial(&mut self, shape: &Shape, mut candidate: Value) -> OrRefusal<(Value, Rules)> {
        let before = std::mem::take(&mut self.rules);
        let outcome = self.descend(shape, &mut candidate).and_then(|()| self.require_in(shape, &candidate));
        let rules = std::mem::replace(&mut self.rules, before);
        outcome.map(|()| (candidate, rules))
    }

    fn only_reading(&mut self, node: Node, outcomes: Vec<OrRefusal<(Value, Rules)>>) -> OrRefusal<Value> {
        let refusal = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).max_by_key(|it| it.specificity());
        let refusal = refusal.cloned();
        let mut readings: Vec<_> = outcomes.into_iter().flatten().collect();
        readings.dedup_by(|later, earlier| later.0 == earlier.0);
        match readings.pop() {
            Some((reading, rules)) if readings.is_empty() => {
                self.rules.extend(&rules);
                Ok(reading)
            }
            Some(_) => Err(self.misfit(node, "can be read in more than one way")),
            None => Err(refusal.unwrap_or_else(|| self.misfit(node, "is not allowed"))),
        }
    }

    /// No branch takes the value as it is.
    fn convert(&mut self, node: Node, value: &mut Value) -> OrRefusal {
        if value.is_null() {
            let problem = format!("is null. Send {}.", self.schema().expectation(node));
            return Err(Refusal::new(&NULL_REQUIRED, problem));
        }
        for (_, mend) in self.target.hooks(|all| &all.misfit) {
            if mend(self, node, value)? {
                return Ok(());
            }
        }
        let mut outcomes = Vec::new();
        for shape in self.schema().shapes(node) {
            for (rule, read) in self.target.hooks(|all| &all.scalar) {
                let reading = read(self, shape, value).filter(|reading| shape.admits(reading));
                outcomes.extend(reading.map(|reading| Ok((reading, Rules::from(rule)))));
            }
        }
        if outcomes.is_empty() {
            for shape in self.schema().shapes_of(node, Types::ARRAY) {
                for (rule, read) in self.target.hooks(|all| &all.array) {
                    let Some(array) = read(self, shape, value) else { continue };
                    outcomes.push(self.trial(shape, array).map(|(array, mut rules)| {
                        rules.add(rule);
                        (array, rules)
                    }));
                }
            }
        }
        *value = self.only_reading(node, outcomes)?;
        Ok(())
    }

    fn misfit(&self, node: Node, what: &str) -> Refusal {
        Refusal::new(&WRONG_VALUE, format!("{what} as sent. Send {}.", self.schema().expectation(node)))
    }

    /// Finds a required field that is missing, or a field that is forbidden, in a value that has been conformed.
    pub fn require_fields(&self, node: Node, value: &Value) -> OrRefusal {
        if node == Node::ANY || !value.is_container() {
            return Ok(());
        }
        let mut outcome = Ok(());
        for shape in self.schema().shapes_of(node, Types::of(value)) {
            outcome = self.require_in(shape, value);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    fn require_in(&self, shape: &Shape, value: &Value) -> OrRefusal {
        if !self.target.fuel.burn(1) {
            return Err(Failure::OverLimit.into());
        }
        match value {
            Value::Array(items) => items.iter().enumerate().try_for_each(|(index, item)| {
                self.require_fields(shape.item(index), item).map_err(|refusal| refusal.in_item(index))
            }),
            Value::Object(object) => {
                if let Some(field) =
                    shape.fields.iter().find(|field| field.required && object.get(&field.name).is_none())
                {
                    let problem = format!("is missing. Send {}.", self.schema().expectation(field.node));
                    return Err(Refusal::new(&MISSING_FIELD, problem).in_field(&field.name));
                }
                object.0.iter().try_for_each(|(key, value)| {
                    if shape.others == Others::Forbidden && shape.field(key).is_none() {
                        return Err(Refusal::undeclared(shape, key));
                    }
                    self.require_fields(shape.node_of(key), value).map_err(|refusal| refusal.in_field(key))
                })
            }
            _ => Ok(()),
        }
    }

    /// Whether a reading of loose JSON can be made to fit. This only settles between readings.
    pub fn could_fit(&self, node: Node, value: &Value) -> bool {
        let (mut attempt, mut value) = (Attempt { depth: self.depth, ..Attempt::new(self.target) }, value.clone());
        attempt.conform(node, &mut value).and_then(|()| attempt.require_fields(node, &value)).is_ok()
    }
}
