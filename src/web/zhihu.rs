//! Zhihu's two searches, and the errors of all its endpoints.

use serde::Serialize;
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use super::arguments::Arguments;
use super::beijing::{self, DAY_SECONDS};
use super::clean::{extract, link, shorten};
use super::exchange::{Exchange, Output, UNTRUSTED, hits_in, outline, results, text_of};
use super::failure::{FailureKind, ServiceFailure};

/// The most hits that the in-site search gives, and so all that `minValue` can screen.
const CANDIDATES: usize = 10;

/// What was asked for, as far as it shapes the text.
#[derive(Debug, Default)]
struct Asked {
    count: usize,
    max: usize,
    /// The reply field that `minValue` applies to, and the value.
    floor: Option<(&'static str, i64)>,
    /// The parameters that narrowed the search.
    filters: Vec<&'static str>,
}

#[derive(Debug, Serialize)]
struct Hit {
    title: String,
    url: String,
    extract: String,
    /// Text, because it is a 64-bit number that JavaScript would round.
    #[serde(skip_serializing_if = "String::is_empty")]
    id: String,
    #[serde(rename = "type", skip_serializing_if = "String::is_empty")]
    kind: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    author: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    date: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    votes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comments: Option<u64>,
    notice: &'static str,
    #[serde(skip)]
    outside: bool,
}

pub fn search(arguments: &Arguments) -> Result<Exchange, ServiceFailure> {
    let field = match arguments.text("sortField") {
        Some("voteUpCount") => Some("VoteUpCount"),
        Some("commentCount") => Some("CommentCount"),
        Some("editTime") => Some("EditTime"),
        _ => None,
    };
    let floor = match (field, arguments.integer("minValue")) {
        (_, None) => None,
        (_, Some(..0)) => return Err(ServiceFailure::param("minValue must not be negative.")),
        (None, _) => {
            return Err(ServiceFailure::param("minValue needs a sortField: voteUpCount, commentCount or editTime."));
        }
        (Some(field), Some(min)) => Some((field, min)),
    };
    let range = floor.map(|(_, min)| format!(":({min},)")).unwrap_or_default();
    let sort = field.map(|field| format!("{field}:{}{range}", arguments.text("order").unwrap_or("desc")));
    let asked = Asked { count: arguments.count(5, CANDIDATES), max: CANDIDATES, floor, ..Asked::default() };
    exchange("zhihu_search", arguments, asked, sort.map(|sort| ("SortBy", sort)))
}

pub fn global_search(arguments: &Arguments) -> Result<Exchange, ServiceFailure> {
    let database = arguments.text("searchDb").unwrap_or("all");
    let filters = Vec::from_iter((database != "all").then_some("searchDb"));
    let asked = Asked { count: arguments.count(8, 20), max: 20, floor: None, filters };
    exchange("global_search", arguments, asked, Some(("SearchDB", database.into())))
}

fn exchange(
    endpoint: &str,
    arguments: &Arguments,
    mut asked: Asked,
    extra: Option<(&str, String)>,
) -> Result<Exchange, ServiceFailure> {
    let query = arguments.required("query");
    let count = if asked.floor.is_some() { CANDIDATES } else { asked.count };
    let pairs = [("Query", query.to_owned()), ("Count", count.to_string())];
    let pairs = pairs.into_iter().chain(extra).chain(filter(arguments)?.map(|filter| ("Filter", filter)));
    // A literal plus is already encoded here, and not every server reads one as a space.
    let encoded = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish().replace('+', "%20");
    asked.filters.extend(["site", "publishedAfter", "publishedBefore"].iter().filter(|n| arguments.text(n).is_some()));
    asked.filters.extend(asked.floor.map(|_| "minValue"));
    Ok(Exchange {
        target: format!("/api/v1/content/{endpoint}?{encoded}"),
        body: None,
        subject: query.into(),
        read: Box::new(move |reply| read_hits(reply, &asked)),
    })
}

/// Zhihu's filter has no escapes, so only a checked host name and numbers go into it.
fn filter(arguments: &Arguments) -> Result<Option<String>, ServiceFailure> {
    let day = |name| {
        let refusal = || ServiceFailure::param(format!("{name} must be a real day, as YYYY-MM-DD."));
        arguments.text(name).map(|day| beijing::start_of(day).ok_or_else(refusal)).transpose()
    };
    let (first, last) = (day("publishedAfter")?, day("publishedBefore")?);
    if first.zip(last).is_some_and(|(first, last)| first > last) {
        return Err(ServiceFailure::param("publishedAfter must not be later than publishedBefore."));
    }
    let terms = [
        arguments.text("site").map(host).transpose()?.map(|host| format!("host==\"{host}\"")),
        // Undated pages have time 0, and would pass an upper bound that stood alone.
        first.or(last.map(|_| 1)).map(|first| format!("publish_time>={}", first.max(1))),
        last.map(|last| format!("publish_time<={}", (last + DAY_SECONDS - 1).max(0))),
    ];
    Ok(terms.into_iter().flatten().reduce(|all, term| format!("{all} AND {term}")))
}

fn host(site: &str) -> Result<String, ServiceFailure> {
    let site = site.strip_prefix("site:").unwrap_or(site);
    let url = Url::parse(&if site.contains("://") { site.to_owned() } else { format!("https://{site}") });
    let plain =
        |host: &&str| !host.is_empty() && host.bytes().all(|c| c.is_ascii_alphanumeric() || b".-_".contains(&c));
    let host = (url.as_ref().ok())
        .filter(|url| url.username().is_empty() && !site.contains(|c: char| c.is_whitespace() || "\"'\\".contains(c)))
        .and_then(|url| url.host_str().map(|host| host.trim_end_matches('.')).filter(plain))
        .ok_or_else(|| ServiceFailure::param("site must be one host name, such as www.example.org."))?
        .to_ascii_lowercase();
    if is_zhihu(&host) {
        return Err(ServiceFailure::param("site cannot be a Zhihu domain. Use zhihu_search for Zhihu itself."));
    }
    Ok(host)
}

fn is_zhihu(host: &str) -> bool {
    host == "zhihu.com" || host.ends_with(".zhihu.com")
}

fn without_tracking(link: &str) -> String {
    let (page, fragment) = link.split_at(link.find('#').unwrap_or(link.len()));
    let Some((path, query)) = page.split_once('?') else { return link.to_owned() };
    let kept: Vec<_> = query.split('&').filter(|pair| !pair.to_ascii_lowercase().starts_with("utm_")).collect();
    format!("{path}{}{}{fragment}", if kept.is_empty() { "" } else { "?" }, kept.join("&"))
}

fn read_hits(reply: &Value, asked: &Asked) -> Result<Output, ServiceFailure> {
    if reply["Code"] != 0 {
        return Err(ServiceFailure::invalid_response("it has no status code"));
    }
    let items = hits_in(&reply["Data"]["Items"])?.iter();
    let passed = items.filter(|item| asked.floor.is_none_or(|(field, min)| item[field].as_i64().unwrap_or(0) >= min));
    let mut hits: Vec<_> = passed.filter_map(Hit::read).collect();
    let found = hits.len();
    hits.truncate(asked.count);

    let mut blocks = vec![match (found, asked.filters.join(", ")) {
        (0, filters) if filters.is_empty() => "No results. Try other or fewer keywords.".to_owned(),
        (0, filters) => format!("No results with these filters: {filters}. Loosen or drop them."),
        _ => format!("{} from Zhihu. {UNTRUSTED}", results(hits.len())),
    }];
    blocks.extend(hits.iter().zip(1..).map(|(hit, rank)| hit.text(rank)));
    if let Some((_, min)) = asked.floor.filter(|_| found < CANDIDATES) {
        blocks.push(format!(
            "Note: {found} of the up to {CANDIDATES} most relevant hits reached minValue {min}; any others were \
             screened out. Less relevant pages were not checked, and may score higher."
        ));
    }
    if hits.len() == asked.max {
        blocks
            .push(format!("Note: the cap of {} hits was reached and there is no paging. Narrow the query.", asked.max));
    } else if hits.len() == asked.count {
        blocks.push(format!(
            "Note: the requested count was reached. A higher count, up to {}, may give more.",
            asked.max
        ));
    }
    if hits.iter().any(|hit| hit.outside) {
        blocks.push("Note: some hits come from sites outside Zhihu.".into());
    }
    let outline = outline(hits.iter().map(|hit| hit.title.as_str()));
    Ok(Output { text: blocks.join("\n\n"), data: json!(hits), outline, chargeable: true })
}

impl Hit {
    fn read(item: &Value) -> Option<Self> {
        let url = shorten(&without_tracking(&link(text_of(item, "Url"))?), 2048);
        let outside = !Url::parse(&url).ok()?.host_str().is_some_and(is_zhihu);
        let field = |name, limit| shorten(&extract(text_of(item, name)), limit);
        // Outside pages carry a meaningless 0.
        let tally = |name: &str| item[name].as_u64().filter(|_| !outside);
        Some(Self {
            title: shorten(extract(text_of(item, "Title")).trim_end_matches(" - 知乎"), 200),
            extract: field("ContentText", 400),
            id: item["ContentID"].as_number().map_or_else(|| field("ContentID", 40), ToString::to_string),
            kind: field("ContentType", 40),
            author: field("AuthorName", 60),
            date: item["EditTime"].as_i64().and_then(beijing::day),
            votes: tally("VoteUpCount"),
            comments: tally("CommentCount"),
            notice: UNTRUSTED,
            url,
            outside,
        })
    }

    fn text(&self, rank: usize) -> String {
        let labelled = |label, text: &str| (!text.is_empty()).then(|| format!("{label}: {text}"));
        let facts = [
            labelled("Type", if self.outside { "outside page" } else { &self.kind }),
            labelled("Author", &self.author),
            self.votes.map(|votes| format!("Votes: {votes}")),
            self.comments.map(|comments| format!("Comments: {comments}")),
            labelled("Date", self.date.as_deref().unwrap_or("unknown")),
            labelled("ID", &self.id),
        ];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        format!("{rank}. {}\nURL: {}\n{facts}\n{}", self.title, self.url, self.extract).trim_end().to_owned()
    }
}

/// The error in a reply, if any: in the searches' envelope, in Zhida's OpenAI shape, or as a bare status.
pub fn failure(status: u16, reply: &Value) -> Option<ServiceFailure> {
    const LATER: &str = "Try again later.";
    let code = reply["Code"].as_i64().filter(|code| *code != 0);
    let error = &reply["error"];
    let (kind, cause, hint) = match (code, status, text_of(error, "type")) {
        (Some(20001), ..) | (None, 401 | 403, _) | (None, _, "authentication_error") => (
            FailureKind::Auth,
            "refused the authorization",
            "The user must check the Access Secret, and the system clock: a skew of over 10 minutes fails too.",
        ),
        (Some(30001), ..) | (None, 429, _) | (None, _, "rate_limit_error") => (
            FailureKind::RateLimit,
            "says the rate limit is reached",
            "Wait a moment. If it persists, the day's quota is spent; it resets at 00:00 Beijing time.",
        ),
        (Some(30002), ..) => {
            (FailureKind::RateLimit, "says the quota is exhausted", "It resets at 00:00 Beijing time.")
        }
        (Some(30003), ..) => (FailureKind::RateLimit, "refused the call under its risk control", "Do not repeat it."),
        (Some(10001), ..) | (None, 400 | 422, _) | (None, _, "invalid_request_error") => (
            FailureKind::Param,
            "rejected a parameter",
            "Correct the arguments. An account may be denied some Zhida modes.",
        ),
        (Some(90001), ..) | (None, 500.., _) | (None, _, "server_error") => {
            (FailureKind::Server, "had a server error", LATER)
        }
        (None, 200..300, _) if error.is_null() => return None,
        _ => (FailureKind::Unknown, "reported an error", LATER),
    };
    let number = code.map_or_else(|| format!("HTTP {status}"), |code| format!("code {code}"));
    let failure = ServiceFailure::new(kind, format!("Zhihu {cause} ({number})."), hint);
    Some(failure.quoting(reply["Message"].as_str().or(error["message"].as_str())).transient(code == Some(90001)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn what_the_model_reads() {
        let items = json!([
            {"Title": "绿茶怎么泡? - 知乎", "ContentType": "Answer", "ContentID": -7_000_000_000_000_000_123_i64,
             "ContentText": "泡<em>茶</em>\n用 Vec<T>", "Url": "https://www.zhihu.com/answer/2?utm_medium=a&page=2#c",
             "VoteUpCount": 87, "CommentCount": 4, "AuthorName": "茶客", "EditTime": 1_767_196_800},
            {"Title": "Tea", "Url": "https://example.org/tea?utm_source=a", "VoteUpCount": 0, "EditTime": 0},
            {"Title": "No link", "Url": ""},
        ]);
        let reply = json!({"Code": 0, "Data": {"Items": items}});
        let screened = Asked { count: 5, max: 10, floor: Some(("VoteUpCount", 100)), filters: vec!["minValue"] };
        let asked = [Asked { count: 2, max: 20, ..Asked::default() }, screened];
        insta::assert_snapshot!(asked.map(|asked| read_hits(&reply, &asked).unwrap().text).join("\n-----\n"));
    }

    #[test]
    fn a_site_is_reduced_to_its_whole_host() {
        assert_eq!(host("HTTPS://WWW.Example.org.:443/a?b").unwrap(), "www.example.org");
        assert_eq!(host("notzhihu.com").unwrap(), "notzhihu.com");
        for site in
            ["zhuanlan.Zhihu.com.", "a.example/\" OR host!=\"b", "a.example,b.example", "*.example", "u@a.example"]
        {
            assert!(host(site).is_err(), "{site}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn no_site_leaves_its_quotes(site in r#"(a|\.org|x://|%22|%20|"|＂|\\| |\)|/|=){1,6}"#) {
            prop_assert!(!host(&site).unwrap_or_default().contains(['"', '\\', ' ', ')', '=', '%']));
        }
    }
}
