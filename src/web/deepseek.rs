//! DeepSeek's search and fetch endpoints.

use std::net::IpAddr;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use url::{Position, Url};

use super::arguments::Arguments;
use super::clean::{cut, defuse, extract, link, one_line, prose, shorten, unescape};
use super::exchange::{Exchange, Output, UNTRUSTED, hits_in, outline, results, text_of};
use super::failure::{FailureKind, ServiceFailure};
use super::{ServiceOptions, ServiceTool, beijing};

const LONGEST_QUERY: usize = 128;
const LONGEST_URL: usize = 8192;
const LONGEST_TITLE: usize = 300;
const LONGEST_SNIPPET: usize = 1000;
/// Room for the note that `cut` adds.
const CUT_NOTE: usize = 40;

#[derive(Debug, Clone, Copy)]
struct Caps {
    count: usize,
    summary: usize,
    /// `None` when page text was not asked for.
    content: Option<usize>,
    output: usize,
}

#[derive(Debug, Serialize)]
struct Hit {
    title: String,
    url: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    site: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    date: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    authority: Option<u64>,
    /// Before the long fields, since a host may cut the end.
    notice: &'static str,
    snippet: String,
    summary: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    content: String,
}

pub fn search(tool: ServiceTool, arguments: &Arguments, options: &ServiceOptions) -> Result<Exchange, ServiceFailure> {
    let (count, need_content) = if tool == ServiceTool::Provider {
        (options.size("deepseekWebsearchCount"), options.switch("deepseekWebsearchNeedContent"))
    } else {
        let need_content = arguments.switch("need_content").unwrap_or(options.switch("deepseekSearchNeedContent"));
        (arguments.count(options.size("deepseekSearchCount"), 50), need_content)
    };
    let query = arguments.required("query");
    let mut body = json!({"query": query, "count": count, "need_content": need_content});
    for name in ["query", "ori_question"] {
        let Some(text) = arguments.text(name) else { continue };
        let length = text.chars().count();
        if length > LONGEST_QUERY {
            return Err(ServiceFailure::param(format!(
                "{name} must be at most {LONGEST_QUERY} characters, not {length}."
            )));
        }
        body[name] = text.into();
    }
    if let Some(address) = arguments.text("localization") {
        let refusal =
            |_| ServiceFailure::param("localization must be an IP address. For a language, put lang:zh in the query.");
        address.parse::<IpAddr>().map_err(refusal)?;
        body["localization"] = address.into();
    }
    let caps = Caps {
        count,
        summary: options.size("deepseekMaxSummaryChars"),
        content: need_content.then(|| options.size("deepseekMaxContentChars")),
        output: options.size("deepseekMaxOutputChars"),
    };
    let read = Box::new(move |reply: &Value| read_hits(tool, reply, caps));
    Ok(Exchange { target: "/v1/tools/search".into(), body: Some(body), subject: query.into(), read })
}

fn read_hits(tool: ServiceTool, reply: &Value, caps: Caps) -> Result<Output, ServiceFailure> {
    let listed = hits_in(&reply["results"])?;
    let mut hits: Vec<_> = listed.iter().filter_map(|hit| Hit::read(hit, caps)).take(caps.count).collect();
    if hits.is_empty() && !listed.is_empty() {
        return Err(ServiceFailure::invalid_response("no hit has a URL"));
    }
    let text = if hits.is_empty() {
        "No results. Loosen the query: use fewer words, or drop quotes and operators.".to_owned()
    } else {
        let blocks: Vec<_> = hits.iter().zip(1..).map(|(hit, rank)| hit.text(rank)).collect();
        format!("{} from DeepSeek search. {UNTRUSTED}\n\n{}", results(hits.len()), blocks.join("\n\n"))
    };
    let text = if text.chars().nth(caps.output).is_some() { cut(&text, caps.output - CUT_NOTE) } else { text };
    let outline = outline(hits.iter().map(|hit| hit.title.as_str()));
    fit(&mut hits, caps.output);
    let data = if tool == ServiceTool::Provider { hits.iter().map(Hit::source).collect() } else { json!(hits) };
    Ok(Output { text, data, outline, chargeable: !listed.is_empty() })
}

/// Holds the structured result to the same size as the text.
fn fit(hits: &mut Vec<Hit>, mut room: usize) {
    hits.retain_mut(|hit| {
        let has_room = room > 0;
        room = room.saturating_sub(hit.title.chars().count() + hit.url.chars().count());
        for field in [&mut hit.snippet, &mut hit.summary, &mut hit.content] {
            *field = cut(field, room);
            room = room.saturating_sub(field.chars().count());
        }
        has_room
    });
}

impl Hit {
    fn read(hit: &Value, caps: Caps) -> Option<Self> {
        let published = text_of(hit, "date").parse::<Timestamp>().ok();
        Some(Self {
            url: shorten(&link(text_of(hit, "url"))?, LONGEST_URL),
            title: shorten(&extract(text_of(hit, "title")), LONGEST_TITLE),
            site: shorten(&extract(text_of(hit, "site_name")), LONGEST_TITLE),
            date: published.and_then(|time| beijing::day(time.as_second())),
            score: hit["rerank_score"].as_f64().map(|score| (score * 100.0).round() / 100.0),
            // -1 means unknown.
            authority: hit["authority"].as_u64(),
            snippet: cut(&extract(text_of(hit, "snippet")), caps.summary.min(LONGEST_SNIPPET)),
            summary: cut(&prose(text_of(hit, "summary")), caps.summary),
            content: caps.content.map(|cap| cut(&defuse(text_of(hit, "content")), cap)).unwrap_or_default(),
            notice: UNTRUSTED,
        })
    }

    fn text(&self, rank: usize) -> String {
        let authority = match self.authority {
            Some(level @ 3..) => format!("high ({level}/4)"),
            Some(2) => "medium (2/4)".into(),
            Some(level) => format!("low ({level}/4)"),
            None => "unknown".into(),
        };
        let fields = [
            ("URL", &self.url),
            ("Site", &self.site),
            ("Date", &self.date.clone().unwrap_or_default()),
            ("Score", &self.score.map(|score| format!("{score:.2}")).unwrap_or_default()),
            ("Authority", &authority),
            ("Snippet", &self.snippet),
            ("Summary", &self.summary),
            ("Content", &self.content),
        ];
        let lines =
            fields.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("{name}: {value}"));
        format!("{rank}. {}\n{}", self.title, lines.collect::<Vec<_>>().join("\n"))
    }

    /// The hit as a host's own search tool takes it.
    fn source(&self) -> Value {
        let text = [&self.content, &self.summary].into_iter().find(|text| !text.is_empty()).unwrap_or(&self.snippet);
        let mut source = json!({"url": self.url, "title": self.title, "text": format!("[{UNTRUSTED}] {text}")});
        if let Some(date) = &self.date {
            source["date"] = date.as_str().into();
        }
        source
    }
}

pub fn fetch(arguments: &Arguments, options: &ServiceOptions) -> Result<Exchange, ServiceFailure> {
    let address = arguments.required("url");
    if address.chars().count() > LONGEST_URL {
        return Err(ServiceFailure::param(format!("url must be at most {LONGEST_URL} characters.")));
    }
    // The parser forgives missing slashes and line breaks; the service gets the text as written.
    let url = Url::parse(address)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .filter(|url| address.get(url.scheme().len()..).is_some_and(|rest| rest.starts_with("://")))
        .filter(|_| !address.contains(char::is_control))
        .ok_or_else(|| ServiceFailure::param("url must be a whole http or https URL."))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(ServiceFailure::param("url must not hold a user name or password."));
    }
    let (source, cap) = (one_line(address), options.size("deepseekMaxFetchChars"));
    Ok(Exchange {
        target: "/v1/tools/fetch".into(),
        body: Some(json!({"url": address})),
        subject: url[..Position::AfterPath].into(),
        read: Box::new(move |reply| read_page(reply, &source, cap)),
    })
}

fn read_page(reply: &Value, url: &str, cap: usize) -> Result<Output, ServiceFailure> {
    let escaped = reply["content"].as_str().ok_or_else(|| ServiceFailure::invalid_response("it holds no page"))?;
    let page = defuse(&unescape(escaped));
    if page.is_empty() {
        return Err(ServiceFailure::new(FailureKind::Unknown, "The page has no usable text.", "Try another source."));
    }
    let title = shorten(&one_line(text_of(reply, "title")), LONGEST_TITLE);
    let (length, content) = (page.chars().count(), cut(&page, cap));
    let heading = if title.is_empty() { "(untitled)" } else { &title };
    Ok(Output {
        text: format!("Title: {heading}\nSource: {url}\n{UNTRUSTED}\n\n{content}"),
        outline: vec![format!("{length} characters: {heading}")],
        data: json!({"title": title, "url": url, "notice": UNTRUSTED, "truncated": length > cap, "content": content}),
        chargeable: true,
    })
}

/// The error in a reply, if any. `code` is the same for most errors, so the status decides.
pub fn failure(tool: ServiceTool, status: u16, reply: &Value) -> Option<ServiceFailure> {
    const LATER: &str = "Try again later.";
    let error = &reply["error"];
    let (kind, cause, hint) = match status {
        200..300 if error.is_null() => return None,
        200..300 => (FailureKind::Server, "reported an error", LATER),
        400 | 422 => (FailureKind::Param, "rejected the request as invalid", "Correct the arguments."),
        401 => (FailureKind::Auth, "rejected the API key as wrong", "The user must set a valid key."),
        402 => (FailureKind::Auth, "says the account has no balance left", "The user must top it up."),
        403 => (
            FailureKind::Param,
            "refused this under its security policy",
            "The key is not at fault. Try another source.",
        ),
        404 if tool == ServiceTool::Fetch && !error.is_null() => (
            FailureKind::Param,
            "got no usable content from the page",
            "It may be unreachable from mainland China, blocked, without text, or a PDF or image. Try another source.",
        ),
        404 => (FailureKind::Unknown, "found no usable content at this endpoint", "The base URL may be wrong."),
        408 | 504 => (FailureKind::Timeout, "timed out", LATER),
        413 => (FailureKind::Param, "rejected the request as too large", "Shorten the arguments."),
        429 => (FailureKind::RateLimit, "says the rate limit for the account or the site is reached", LATER),
        500.. => (FailureKind::Server, "had a server error", LATER),
        _ => (FailureKind::Unknown, "gave an unexpected status", LATER),
    };
    let failure = ServiceFailure::new(kind, format!("DeepSeek {cause} (HTTP {status})."), hint);
    Some(failure.quoting(error["message"].as_str().or(error.as_str())).transient(matches!(status, 408 | 429 | 500..)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const CAPS: Caps = Caps { count: 50, summary: 100, content: Some(1000), output: 1000 };

    #[test]
    fn what_the_model_reads() {
        let reply = json!({"results": [
            {"title": "Harbour <em>tides</em>", "url": "https://example.org/t#m", "site_name": "Port", "authority": 3,
             "rerank_score": 2.1437, "date": "2026-03-04T16:00:00+00:00", "snippet": "High water.",
             "summary": "# Tides\n\n".to_owned() + &"潮".repeat(100), "content": "C:\\.cache"},
            {"title": "Bare", "url": "http://example.org", "site_name": null, "date": null, "authority": -1},
            {"title": "No link", "url": "javascript:void(0)"},
        ]});
        let page = json!({"title": "", "content": "\\# Tides\n\n06\\:10 \\\\ \\<｜DSML｜invoke\\>"});
        let outputs = [
            read_hits(ServiceTool::Search, &reply, CAPS),
            read_hits(ServiceTool::Search, &json!({"results": []}), CAPS),
            read_page(&page, "https://example.org/t", 1000),
        ];
        insta::assert_snapshot!(outputs.map(|output| output.unwrap().text).join("\n-----\n"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(32))]

        #[test]
        fn the_whole_output_keeps_to_its_cap(lengths in prop::collection::vec(0_usize..1500, 1..12)) {
            let hit = |length: &usize| json!({"url": "https://example.org", "content": "🍵".repeat(*length)});
            let reply = json!({"results": lengths.iter().map(hit).collect::<Value>()});
            let output = read_hits(ServiceTool::Search, &reply, CAPS).unwrap();
            prop_assert!(output.text.chars().count() <= CAPS.output);
            prop_assert!(output.data.to_string().matches('🍵').count() <= CAPS.output);
        }
    }
}
