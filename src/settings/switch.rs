//! `/deepseek-tools on` and `off`, and the notice that offers them.

use super::given::Configuration;
use super::{DEFAULT_MODELS, HostName, Layers, Scope, Settings, Source, ValueType, is_deepseek_v4_or_later, user_file};

#[derive(Debug)]
pub struct Switched {
    /// Whether the model is in scope now, and what overrides the user's choice, if something does.
    pub message: String,
    pub is_overridden: bool,
    /// The user's file as it should be saved, `None` if it says so already, or why it must be left alone.
    pub file: Result<Option<String>, &'static str>,
}

impl Settings {
    /// What to tell a user whose DeepSeek model is out of scope, unless that is by their own choice.
    pub fn invitation(&self, provider: &str, model: &str) -> Option<String> {
        let is_missed = !self.scope.covers(provider, model) && !self.scope.declines(provider, model);
        (is_missed && is_deepseek_v4_or_later(model)).then(|| {
            let (name, how) = (shown(provider, model), self.how_to_include(model));
            format!("{name} is out of scope, so its calls are not repaired. To include it: {how}.")
        })
    }

    pub fn how_to_include(&self, model: &str) -> String {
        let is_family = is_deepseek_v4_or_later(model);
        match (self.overrider(self.source("models")), is_family) {
            (None, false) => "/deepseek-tools on".into(),
            (None, true) => "/deepseek-tools on, or add the word deepseek to models".into(),
            (Some(place), _) => format!("add {} to {place}", if is_family { "the word deepseek" } else { "it" }),
        }
    }

    /// Puts a model in or out of the user's scope. `now` holds the files as they are now, with the project's alone as
    /// `merged`: another Pi may have changed the user's, and a project's list that equals the user's still overrides it.
    pub fn switch_model(&mut self, provider: &str, model: &str, on: bool, now: &Layers) -> Switched {
        let is_in_variable = Configuration::of_variables(self.host, &now.variables).of("models").next().is_some();
        let source = match self.source("models") {
            _ if is_in_variable => Source::Variable,
            _ if scope_in(&now.merged) != Ok(None) => Source::Project,
            source => source,
        };
        let overrider = self.overrider(source);
        if overrider.is_none() && self.scope.covers(provider, model) != on {
            self.scope = self.scope.with(provider, model, on);
            let entry = self.entries.iter_mut().find(|entry| entry.setting.key == "models").expect("it is listed");
            (entry.value, entry.source) = (self.scope.to_string().into(), Source::User);
        }

        let covered = self.scope.covers(provider, model);
        let (name, state) = (shown(provider, model), if covered { "in" } else { "out of" });
        let message = match &overrider {
            None => format!("{name} is {state} scope."),
            Some(place) => format!("{name} stays {state} scope: {place} overrides your settings."),
        };
        Switched { message, is_overridden: overrider.is_some(), file: remembered(provider, model, on, &now.user) }
    }

    fn overrider(&self, source: Source) -> Option<String> {
        match source {
            Source::Variable => Some(self.name("models")),
            Source::Project => Some("models in the project's .pi/settings.json".into()),
            Source::User | Source::Default => None,
        }
    }
}

fn shown(provider: &str, model: &str) -> String {
    format!("{provider}/{model}").replace(char::is_control, "?")
}

/// The list that a settings file gives.
fn scope_in(file: &str) -> Result<Option<String>, &'static str> {
    let configuration = Configuration::read(HostName::Pi, file);
    let Some(given) = configuration.of("models").next_back() else { return Ok(None) };
    let list = ValueType::Models.parse(&given.value).map_err(|_| "its list of models has a fault")?;
    Ok(list.and_then(|list| Some(list.as_str()?.to_owned())))
}

fn remembered(provider: &str, model: &str, on: bool, file: &str) -> Result<Option<String>, &'static str> {
    let scope = Scope::parse(scope_in(file)?.as_deref().unwrap_or(DEFAULT_MODELS)).expect("the list was checked");
    let file = user_file::with_scope(file, &scope.with(provider, model, on))?;
    Ok((scope.covers(provider, model) != on).then_some(file))
}
