//! One call of a tool, as the steps that the host carries out: wait, send, and so on until it is done.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::{Value, json};
use url::Url;

use super::arguments::Arguments;
use super::clean::{one_line, shorten};
use super::exchange::{Exchange, Output};
use super::failure::{FailureKind, ServiceFailure};
use super::key::{self, Key, Keys};
use super::log::preview;
use super::pace::Ticket;
use super::stream::AnswerStream;
use super::{Client, Service, ServiceTool, deepseek, retry, zhida, zhihu};

const LARGEST_BODY: usize = 8 << 20;

#[derive(Debug)]
pub enum WebStep {
    Wait {
        ms: u32,
    },
    Send {
        url: String,
        method: &'static str,
        headers: Vec<(&'static str, String)>,
        body: Option<String>,
        timeout_ms: u32,
    },
    Done {
        output: Output,
        billed: bool,
    },
    Failed {
        failure: ServiceFailure,
        text: String,
        billed: bool,
    },
}

/// How the last step ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StepEnding {
    Complete,
    TimedOut,
    Broken,
    Cancelled,
}

/// A call that passed the local checks.
struct Plan {
    exchange: Exchange,
    /// The query or the URL, as the model gave it.
    asked: String,
    url: String,
    key: Key,
}

#[derive(Default)]
struct Response {
    status: Option<u16>,
    retry_after: Option<String>,
    body: Vec<u8>,
    too_large: bool,
    stream: AnswerStream,
}

pub struct WebRun {
    client: Rc<Client>,
    tool: ServiceTool,
    plan: Result<Rc<Plan>, ServiceFailure>,
    started: Instant,
    attempts: u32,
    ticket: Option<Ticket>,
    /// `Some` while a request is out.
    response: Option<Response>,
    billed: bool,
}

impl Plan {
    fn new(client: &Client, tool: ServiceTool, arguments: &str, keys: &Keys) -> Result<Self, ServiceFailure> {
        let options = &client.options;
        let schema = tool.parameters(options);
        let arguments = Arguments::read(arguments, &schema)?;
        let asked = arguments.required(schema["required"][0].as_str().unwrap_or_default()).into();
        let exchange = match tool {
            ServiceTool::Search | ServiceTool::Provider => deepseek::search(tool, &arguments, options)?,
            ServiceTool::Fetch => deepseek::fetch(&arguments, options)?,
            ServiceTool::ZhihuSearch => zhihu::search(&arguments)?,
            ServiceTool::GlobalSearch => zhihu::global_search(&arguments)?,
            ServiceTool::Zhida => zhida::ask(&arguments),
        };
        let base_url =
            options.base_url(tool.service()).map_err(|fault| ServiceFailure::new(FailureKind::Unknown, fault, ""))?;
        Ok(Self { url: base_url + &exchange.target, key: key::choose(tool.service(), options, keys)?, exchange, asked })
    }

    /// Names the request and the account, without keeping the key.
    fn cache_key(&self) -> String {
        let account = BuildHasherDefault::<DefaultHasher>::new().hash_one(&self.key.value);
        format!("{account} {} {}", self.exchange.target, json!(self.exchange.body))
    }
}

impl WebRun {
    /// `arguments` is JSON text.
    pub fn new(client: Rc<Client>, tool: ServiceTool, arguments: &str, keys: &Keys) -> Self {
        let plan = Plan::new(&client, tool, arguments, keys).map(Rc::new);
        Self { client, tool, plan, started: Instant::now(), attempts: 0, ticket: None, response: None, billed: false }
    }

    /// What a host's permission rules should judge, or nothing if the call fails without a request. A URL comes in
    /// its normal form too, so that another spelling does not pass a rule for its site.
    pub fn resources(&self) -> Vec<String> {
        let Ok(plan) = &self.plan else { return Vec::new() };
        let normal =
            Url::parse(&plan.asked).ok().filter(|url| self.tool == ServiceTool::Fetch && url.as_str() != plan.asked);
        [plan.asked.clone()].into_iter().chain(normal.map(String::from)).collect()
    }

    /// The first call passes `Complete`, or `Cancelled`.
    pub fn next(&mut self, ending: StepEnding) -> WebStep {
        let response = self.response.take();
        self.billed |= response.as_ref().is_some_and(|response| response.stream.has_content());
        let outcome = match (self.plan.clone(), response) {
            _ if ending == StepEnding::Cancelled => {
                Err(ServiceFailure::new(FailureKind::Aborted, "The call was cancelled.", ""))
            }
            (Err(failure), _) => Err(failure),
            (Ok(plan), None) => self.begin_attempt(&plan),
            (Ok(plan), Some(response)) => self.end_attempt(&plan, response, ending),
        };
        let step = outcome.unwrap_or_else(|failure| self.fail(failure));
        match &step {
            WebStep::Done { .. } => self.close(if self.attempts == 0 { "cached" } else { "ok" }),
            WebStep::Failed { failure, .. } => self.close(failure.kind.into()),
            WebStep::Wait { .. } | WebStep::Send { .. } => {}
        }
        step
    }

    pub fn receive_head(&mut self, status: u16, retry_after: Option<String>) {
        self.response = Some(Response { status: Some(status), retry_after, ..Response::default() });
    }

    /// Whether to read on.
    pub fn receive(&mut self, bytes: &[u8]) -> bool {
        let Some(response) = &mut self.response else { return false };
        response.too_large = response.body.len() + bytes.len() > LARGEST_BODY;
        if response.too_large {
            return false;
        }
        response.body.extend(bytes);
        if self.tool == ServiceTool::Zhida {
            response.stream.read(bytes);
        }
        !response.stream.has_ended()
    }

    /// What to show while an answer streams.
    pub fn progress(&self) -> Option<String> {
        self.response.as_ref()?.stream.progress()
    }

    fn begin_attempt(&mut self, plan: &Plan) -> Result<WebStep, ServiceFailure> {
        let (service, now) = (self.tool.service(), Instant::now());
        if let Some(body) = self.client.cache(service).borrow_mut().get(&plan.cache_key(), now) {
            return Ok(WebStep::Done { output: (plan.exchange.read)(&parse(body)?)?, billed: false });
        }
        let mut pacer = self.client.pacer.borrow_mut();
        let ticket = self.ticket.take().or_else(|| pacer.join(self.tool)).ok_or_else(|| {
            let message = format!("Too many calls are already waiting for {}'s rate limit.", service.title());
            ServiceFailure::new(FailureKind::LocalRateLimit, message, "Nothing was sent. Make fewer calls at once.")
        })?;
        if let Err(wait) = pacer.pass(self.tool, now) {
            self.ticket = Some(ticket);
            return Ok(waiting(wait));
        }
        self.attempts += 1;
        self.response = Some(Response::default());
        let mut headers =
            vec![("Authorization", format!("Bearer {}", plan.key.value)), ("Content-Type", "application/json".into())];
        if service == Service::Zhihu {
            headers.push(("X-Request-Timestamp", Timestamp::now().as_second().to_string()));
        }
        let body = plan.exchange.body.as_ref().map(Value::to_string);
        let method = if body.is_some() { "POST" } else { "GET" };
        Ok(WebStep::Send { url: plan.url.clone(), method, headers, body, timeout_ms: self.timeout_ms() })
    }

    fn timeout_ms(&self) -> u32 {
        let options = &self.client.options;
        let timeout = options.number(&self.tool.service().option("TimeoutMs"));
        if self.tool == ServiceTool::Zhida { timeout.max(options.number("zhihuStreamTimeoutMs")) } else { timeout }
    }

    fn end_attempt(
        &mut self,
        plan: &Plan,
        mut response: Response,
        ending: StepEnding,
    ) -> Result<WebStep, ServiceFailure> {
        match self.reply(&mut response, ending).and_then(|reply| (plan.exchange.read)(&reply)) {
            Ok(output) => {
                if self.tool.is_search() {
                    let cache = self.client.cache(self.tool.service());
                    cache.borrow_mut().put(plan.cache_key(), response.body, Instant::now());
                }
                self.billed |= output.chargeable;
                Ok(WebStep::Done { output, billed: self.billed })
            }
            Err(failure) => {
                let retry_after = response.retry_after.as_deref();
                retry::wait(self.tool, &self.client.options, &failure, self.attempts, retry_after)
                    .map(waiting)
                    .ok_or(failure)
            }
        }
    }

    /// The reply, if it is whole and reports no error.
    fn reply(&self, response: &mut Response, ending: StepEnding) -> Result<Value, ServiceFailure> {
        let service = self.tool.service();
        let name = service.title();
        let status = response.status.unwrap_or(200);
        if (300..400).contains(&status) {
            let message = format!("{name} answered with a redirect (HTTP {status}), which is not followed with a key.");
            return Err(ServiceFailure::new(FailureKind::Unknown, message, "The base URL may be wrong."));
        }
        let reply = response.stream.finish().unwrap_or_else(|| parse(&response.body));
        // An error status says more than the state of its body.
        let readable = reply.as_ref().unwrap_or(&Value::Null);
        let reported = match service {
            Service::DeepSeek => deepseek::failure(self.tool, status, readable),
            Service::Zhihu => zhihu::failure(status, readable),
        };
        let mut failure = match (reported, ending) {
            (Some(failure), _) => failure,
            (None, StepEnding::TimedOut) => {
                let message = format!("The request to {name} timed out after {} ms.", self.timeout_ms());
                ServiceFailure::new(FailureKind::Timeout, message, "Try again later.")
            }
            (None, StepEnding::Broken) => ServiceFailure::new(
                FailureKind::Network,
                format!("The network connection to {name} failed."),
                "Try again later.",
            ),
            _ if response.too_large => {
                ServiceFailure::invalid_response(&format!("it is too large, over {} MiB", LARGEST_BODY >> 20))
            }
            _ => return reply,
        };
        if response.stream.has_content() {
            failure.message.push_str(" The answer was incomplete, and is left out.");
        }
        Err(failure)
    }

    fn fail(&self, mut failure: ServiceFailure) -> WebStep {
        if self.attempts > 1 {
            failure.message = format!("{} Tried {} times.", failure.message, self.attempts);
        }
        if let (Some(quote), Ok(plan)) = (failure.quote.take(), &self.plan) {
            let quote = shorten(&plan.key.redact(&one_line(&shorten(&quote, 4096)), 4), 300);
            failure.message = format!("{} It said (untrusted): {quote}", failure.message);
        }
        WebStep::Failed { text: failure.text(), failure, billed: self.billed }
    }

    fn close(&mut self, outcome: &str) {
        self.ticket = None;
        let limit = if self.tool == ServiceTool::Fetch { 300 } else { 80 };
        let subject =
            self.plan.as_ref().map(|plan| preview(&plan.exchange.subject, &plan.key, limit)).unwrap_or_default();
        let (tool, attempts, ms) = (self.tool.name(), self.attempts, self.started.elapsed().as_millis());
        self.client
            .log
            .write(&format!("{tool} {outcome} attempts={attempts} billed={} ms={ms} {subject}", self.billed));
    }
}

fn parse(body: &[u8]) -> Result<Value, ServiceFailure> {
    serde_json::from_slice(body).map_err(|_| ServiceFailure::invalid_response("it is not JSON"))
}

fn waiting(wait: Duration) -> WebStep {
    WebStep::Wait { ms: wait.as_micros().div_ceil(1000).try_into().unwrap_or(u32::MAX) }
}
