//! What the calls of one host share: options, pacing, caches and the log.

use std::cell::RefCell;
use std::path::Path;
use std::time::Duration;

use super::cache::Cache;
use super::log::Log;
use super::pace::Pacer;
use super::{Keys, Service, ServiceOptions, ServiceTool, key};

pub struct Client {
    pub options: ServiceOptions,
    pub(super) log: Log,
    pub(super) pacer: RefCell<Pacer>,
    caches: [RefCell<Cache>; 2],
}

impl Client {
    pub fn new(mut options: ServiceOptions, log_folder: &Path) -> Self {
        let unusable = Service::ALL.into_iter().filter(|service| options.is_on(*service)).filter_map(|service| {
            Some(format!("{}'s tools are off: {}.", service.title(), options.base_url(service).err()?))
        });
        let notices: Vec<_> = unusable.chain(key::notice(&options)).collect();
        options.notices.extend(notices);
        let caches = Service::ALL.map(|service| {
            let lifetime = Duration::from_millis(options.number(&service.option("CacheTtlMs")).into());
            RefCell::new(Cache::new(lifetime, options.size(&service.option("CacheMaxEntries"))))
        });
        Self { log: Log::in_folder(log_folder), pacer: RefCell::new(Pacer::new(&options)), caches, options }
    }

    fn is_usable(&self, service: Service) -> bool {
        self.options.is_on(service) && self.options.base_url(service).is_ok()
    }

    /// The tools to offer.
    pub fn tools(&self) -> impl Iterator<Item = ServiceTool> {
        ServiceTool::OFFERED.into_iter().filter(|tool| self.is_usable(tool.service()) && tool.is_enabled(&self.options))
    }

    pub fn key_variables(&self, service: Service) -> Vec<&str> {
        key::variables(service, &self.options)
    }

    pub fn has_key(&self, service: Service, keys: &Keys) -> bool {
        key::choose(service, &self.options, keys).is_ok()
    }

    /// Where the service's key comes from, or why its tools cannot work.
    pub fn status(&self, service: Service, keys: &Keys) -> String {
        if !self.options.is_on(service) {
            return "off".into();
        }
        match (self.options.base_url(service), key::choose(service, &self.options, keys)) {
            (Err(fault), _) => format!("off: {fault}"),
            (_, Ok(key)) => format!("key from {}", key.source),
            (_, Err(failure)) => format!("no key. {} {}", failure.message, failure.hint.replace("The user", "You")),
        }
    }

    pub fn log_warning(&self, text: &str) {
        self.log.write(&format!("warning: {text}"));
    }

    /// Logs what is wrong with the options, and what the host registered.
    pub fn log_start(&self, registered: &[String]) {
        for notice in &self.options.notices {
            self.log_warning(notice);
        }
        self.log.write(&format!(
            "registered: {}",
            if registered.is_empty() { "nothing".into() } else { registered.join(", ") }
        ));
    }

    /// Logs a service's options and the source of its key.
    pub fn log_service(&self, service: Service, keys: &Keys) {
        if let (true, Ok(base_url)) = (self.options.is_on(service), self.options.base_url(service)) {
            let base_name = self.options.name(&service.option("BaseUrl"));
            self.log.write(&format!(
                "{} options: {base_name}={base_url} {}",
                service.id(),
                self.options.summary(service)
            ));
        }
        self.log.write(&format!("{}: {}", service.id(), self.status(service, keys)));
    }

    pub(super) fn cache(&self, service: Service) -> &RefCell<Cache> {
        &self.caches[service as usize]
    }
}
