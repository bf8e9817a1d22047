use proptest::prelude::*;
use serde_json::{Value, json};

use super::draft::Draft;
use super::*;
use crate::sse::SseSplitter;

const LEAK: &str = "<｜DSML｜invoke name=\"read\">\n</｜DSML｜invoke>";
const USAGE: &str = "data: {\"choices\": [], \"usage\": {\"total_tokens\": 7}}\n\n";
const DONE: &str = "data: [DONE]\n\n";

/// Ends a reply at a piece that is `STOP`, and panics at `FAIL`.
struct StopWord;

impl Listener for StopWord {
    fn stops_at(&mut self, _: Channel, piece: &str) -> bool {
        assert_ne!(piece, "FAIL");
        piece == "STOP"
    }

    fn is_tool(&self, name: &str) -> bool {
        name == "read"
    }
}

fn event(delta: &Value, finish: Option<&str>) -> String {
    format!("data: {:#}\r\n\r\n", json!({"id": "r", "choices": [{"delta": delta, "finish_reason": finish}]}))
        .replace("\n ", "\ndata: ")
        .replace("\n}", "\ndata:}")
}

fn pieces(text: &str, size: usize) -> Vec<String> {
    text.chars().collect::<Vec<_>>().chunks(size).map(String::from_iter).collect()
}

fn body(reply: &ChatReply, size: usize) -> String {
    let mut deltas = vec![json!({"role": "assistant", "content": null})];
    deltas.extend(pieces(&reply.reasoning, size).iter().map(|piece| json!({"reasoning": piece})));
    deltas.extend(pieces(&reply.text, size).iter().map(|piece| json!({"content": piece})));
    for (index, call) in reply.calls.iter().enumerate() {
        deltas.push(json!({"tool_calls": [{"index": index, "id": call.id, "function": {"name": call.name}}]}));
        let piece = |piece| json!({"tool_calls": [{"index": index, "function": {"arguments": piece}}]});
        deltas.extend(pieces(&call.arguments, size).into_iter().map(piece));
    }
    let events: String = deltas.iter().map(|delta| event(delta, None)).collect();
    let finish = event(&json!({}), Some(if reply.is_cut_off { "length" } else { "stop" }));
    format!(": hello\n\n{events}{finish}{USAGE}{DONE}")
}

/// What a host gets before the reply's end, and in all.
fn relay(body: &[u8], size: usize, revise: impl Fn(&ChatReply) -> ChatReply) -> (Vec<u8>, Vec<u8>) {
    let mut relay = Relay::default();
    let early: Vec<_> = body.chunks(size).flat_map(|bytes| relay.read(bytes, &mut StopWord)).collect();
    let late = match relay.reply().map(revise) {
        Some(finished) => relay.finish(&finished),
        None => relay.abandon(),
    };
    let all = [early.clone(), late].concat();
    (early, all)
}

fn heard(body: &[u8]) -> ChatReply {
    let mut draft = Draft::default();
    for choice in SseSplitter::default().read(body).into_iter().filter_map(|event| chunk::read(&event.data?)) {
        draft.reply.is_cut_off |= choice.finish_reason.as_deref() == Some("length");
        draft.add(choice.delta.unwrap_or_default());
    }
    draft.reply
}

fn call(id: &str, name: &str, arguments: &str) -> ChatCall {
    ChatCall { id: id.into(), name: name.into(), arguments: arguments.into() }
}

fn replies() -> impl Strategy<Value = ChatReply> {
    let text = || ("([a-z茶🍵]{1,9}[ ,]){0,6}", any::<bool>());
    let with_leak = |(prose, leaks): (String, bool)| format!("{prose}.\n{}", if leaks { LEAK } else { "" });
    let calls = prop::collection::vec("[{}\":a茶\\\\\n]{0,20}", 0..3);
    (text(), text(), calls, any::<bool>()).prop_map(move |(reasoning, text, calls, is_cut_off)| ChatReply {
        // A leak in the reasoning is a call only if no answer follows.
        text: if reasoning.1 { String::new() } else { with_leak(text) },
        reasoning: with_leak(reasoning),
        calls: calls.iter().zip(0..).map(|(arguments, n)| call(&format!("c{n}"), "read", arguments)).collect(),
        is_cut_off,
    })
}

fn recovered(reply: &ChatReply) -> ChatReply {
    let calls = reply.calls.iter().skip(1).cloned().chain([call("new", "grep", "{\"pattern\":\"\\n\"}")]).collect();
    ChatReply { reasoning: reply.reasoning.replace(LEAK, ""), text: reply.text.replace(LEAK, ""), calls, ..*reply }
}

proptest! {
    #![proptest_config(crate::testing::seeded(96))]

    #[test]
    fn an_untouched_reply_keeps_its_bytes(reply in replies(), piece in 1_usize..30, read in 1_usize..400) {
        let body = body(&reply, piece);
        let (_, all) = relay(body.as_bytes(), read, |sent| {
            assert_eq!(sent, &reply);
            sent.clone()
        });
        prop_assert_eq!(String::from_utf8(all).unwrap(), body);
    }

    #[test]
    fn a_host_hears_the_finished_reply_however_the_bytes_fall(
        reply in replies(),
        piece in 1_usize..30,
        read in 1_usize..400,
    ) {
        let body = body(&reply, piece);
        let (early, all) = relay(body.as_bytes(), read, recovered);
        prop_assert_eq!(heard(&all), recovered(&reply));
        prop_assert!(all.ends_with([USAGE, DONE].concat().as_bytes()));
        prop_assert_eq!((early, all), relay(body.as_bytes(), body.len(), recovered));
    }

    #[test]
    fn prose_does_not_wait(reply in replies()) {
        let (early, _) = relay(body(&reply, 1).as_bytes(), 64, recovered);
        let ChatReply { reasoning, text, .. } = recovered(&reply);
        prop_assert_eq!(heard(&early), ChatReply { reasoning, text, ..ChatReply::default() });
    }

    #[test]
    fn a_stream_that_breaks_passes_as_it_came(reply in replies(), at in any::<prop::sample::Index>(), flaw in prop::sample::select(vec![
        "",
        "\n\ndata: {\"error\": {\"message\": \"overloaded\"}}\n\n",
        "\n\ndata: {\"choices\": [{\"delta\": {\"content\": [1]}}]}\n\n",
        "\n\ndata: {\"choices\": [{\"delta\": {\"content\": \"\\ud83c\"}}]}\n\n",
        "\n\ndata: {\"choices\": [{\"index\": 1}]}\n\n",
        "\n\ndata: {\"choices\": [{\"finish_reason\": \"content_filter\"}]}\n\n",
    ])) {
        let body = body(&reply, 9);
        let (start, end) = body.as_bytes().split_at(at.index(body.rfind("finish_reason").unwrap()));
        let broken = [start, flaw.as_bytes(), if flaw.is_empty() { b"" } else { end }].concat();
        prop_assert_eq!(relay(&broken, 50, recovered).1, broken);
    }

    #[test]
    fn what_is_no_stream_passes_as_it_came(body in prop::collection::vec(any::<u8>(), 0..300), read in 1_usize..50) {
        prop_assert_eq!(relay(&body, read, recovered).1, body);
    }
}

fn calls_of(deltas: &[Value]) -> Vec<ChatCall> {
    let events: String = deltas.iter().map(|calls| event(&json!({"tool_calls": calls}), None)).collect();
    let body = events + &event(&json!({}), Some("tool_calls"));
    heard(&relay(body.as_bytes(), 7, ChatReply::clone).1).calls
}

#[test]
fn calls_are_told_apart_without_an_index_or_under_one() {
    let piece = |index: Value, id, name, arguments| json!([{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]);
    for index in [Value::Null, json!(0)] {
        let deltas = [("a", "read", "{"), ("", "", "}"), ("b", "grep", "{"), ("b", "grep", "}")];
        let deltas = deltas.map(|(id, name, arguments)| piece(index.clone(), id, name, arguments));
        assert_eq!(calls_of(&deltas), [call("a", "read", "{}"), call("b", "grep", "{}")]);
    }
    let new_id_each_time = [piece(json!(0), "a", "read", "{"), piece(json!(0), "b", "read", "}")];
    assert_eq!(calls_of(&new_id_each_time), [call("a", "read", "{}")]);
}

#[test]
fn an_answer_releases_reasoning_that_mentions_markup() {
    let reply = ChatReply { reasoning: format!("{LEAK} is a call."), text: "So it is.".into(), ..ChatReply::default() };
    assert_eq!(heard(&relay(body(&reply, 5).as_bytes(), 64, ChatReply::clone).0), reply);
}

#[test]
fn a_stopped_reply_ends_like_a_whole_one() {
    let reply = ChatReply { text: "Go. STOPmore".into(), ..ChatReply::default() };
    let (_, all) = relay(body(&reply, 4).as_bytes(), 64, |_| ChatReply { text: "Go.".into(), ..ChatReply::default() });
    assert_eq!(heard(&all).text, "Go. ");
    assert!(all.ends_with(format!("\"finish_reason\":\"stop\"}}]}}\n\n{DONE}").as_bytes()));
}

#[test]
fn a_panic_loses_no_byte() {
    let body = body(&ChatReply { text: format!("Go. FAIL{LEAK}"), ..ChatReply::default() }, 4);
    assert_eq!(relay(body.as_bytes(), 1000, recovered).1, body.as_bytes());
}

#[test]
fn a_signature_outlives_the_reasoning_that_is_cut() {
    let details = json!([{"type": "reasoning.text", "text": LEAK}, {"type": "reasoning.encrypted", "data": "sealed"}]);
    let body = event(&json!({"reasoning_details": details}), Some("stop"));
    let all = String::from_utf8(relay(body.as_bytes(), 64, recovered).1).unwrap();
    assert!(all.contains("sealed") && !all.contains("DSML"), "{all}");
}
