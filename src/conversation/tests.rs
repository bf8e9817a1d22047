//! What a conversation remembers from one reply to the next.

use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::*;
use crate::activity::ActivityKind;
use crate::guard::{Action, Ending};
use crate::host::PI;
use crate::repair::{Arguments, Status};

fn conversation() -> Conversation {
    let features = Features { repair: true, recovery: true, guards: true, ..Features::default() };
    let mut conversation = Conversation::new(&PI, features, None);
    let schemas: serde_json::Map<String, Json> = serde_json::from_str(PI.own_tools).unwrap();
    let listed = |(name, schema): (String, Json)| ListedTool {
        name,
        parameters: schema.to_string(),
        built_in: true,
        ..ListedTool::default()
    };
    conversation.set_tools(Tools::new(&PI, schemas.into_iter().map(listed).collect(), false, "".into()));
    conversation
}

fn call(id: &str, name: &str, arguments: &str) -> SentBlock {
    SentBlock::Call {
        id: id.into(),
        call: Call { name: name.into(), arguments: Arguments::Text(arguments.to_owned().into()) },
    }
}

fn leak(command: &str) -> Vec<SentBlock> {
    let parameter = format!("<｜DSML｜parameter name=\"command\" string=\"true\">{command}</｜DSML｜parameter>");
    vec![SentBlock::Text(format!("On it.\n\n<｜DSML｜invoke name=\"bash\">\n{parameter}\n</｜DSML｜invoke>").into())]
}

fn hear(conversation: &mut Conversation, route: &str, blocks: Vec<SentBlock>, ending: Ending<'_>) -> FinishedReply {
    conversation.reply(&SentReply { route, blocks, ending, has_pending_message: false })
}

fn reply(conversation: &mut Conversation, blocks: Vec<SentBlock>) -> FinishedReply {
    hear(conversation, "a/m", blocks, Ending::Finished)
}

fn calls(reply: &FinishedReply) -> Vec<&FinishedCall> {
    reply
        .blocks
        .iter()
        .filter_map(|block| if let FinishedBlock::Call(call) = block { Some(call) } else { None })
        .collect()
}

fn runs(reply: &FinishedReply) -> bool {
    calls(reply).iter().any(|call| call.status == Status::Repaired)
}

fn escaped_write() -> Vec<SentBlock> {
    vec![call("", "write", &json!({"path": "a.py", "content": r"import os\n\ndef a():\n    pass\n"}).to_string())]
}

fn is_asked(reply: &FinishedReply) -> bool {
    matches!(calls(reply)[0].status, Status::Asked(_))
}

#[test]
fn a_clean_reply_gets_no_answer() {
    let finished =
        reply(&mut conversation(), vec![SentBlock::Text("Looking.".to_owned().into()), call("a", "ls", "{}")]);
    assert!(!finished.is_changed && finished.step.is_none() && finished.deeds.is_empty());
}

#[test]
fn a_question_holds_for_the_next_reply_only() {
    let conversation = &mut conversation();
    assert!(is_asked(&reply(conversation, escaped_write())));
    hear(conversation, "a/m", Vec::new(), Ending::Error { message: "gone", may_retry: true });
    assert!(!is_asked(&reply(conversation, escaped_write())));

    assert!(is_asked(&reply(conversation, escaped_write())));
    reply(conversation, vec![call("", "ls", "{}")]);
    assert!(is_asked(&reply(conversation, escaped_write())));
    conversation.prompt("No, stop.".into());
    assert!(is_asked(&reply(conversation, escaped_write())));
}

#[test]
fn a_refused_call_is_refused_again() {
    let conversation = &mut conversation();
    for _ in 0..2 {
        let finished = reply(conversation, vec![call("", "write", r#"{"path":"a","content":null}"#)]);
        assert!(matches!(calls(&finished)[0].status, Status::Refused(_)));
    }
}

#[test]
fn a_leak_is_proven_for_its_route_alone_and_again_by_the_stored_entry() {
    let conversation = &mut conversation();
    let asked = reply(conversation, leak("a"));
    assert!(!asked.is_changed && matches!(asked.step.unwrap().action, Action::Tell(_)));
    let confirmed = reply(conversation, leak("a"));
    assert!(runs(&reply(conversation, leak("b"))));
    assert!(!runs(&hear(conversation, "other/m", leak("c"), Ending::Finished)));

    conversation.forget();
    assert!(!runs(&reply(conversation, leak("d"))));
    conversation.forget();
    conversation.recall_record(Record::new(ActivityKind::Repaired, None, &[]).with_dialect(confirmed.deeds[0].dialect));
    conversation.recall_reply("a/m", &[], |_| false);
    assert!(runs(&reply(conversation, leak("d"))));
}

#[test]
fn the_result_of_a_call_that_we_held_back_is_no_part_of_the_history() {
    for (is_ours, is_subject) in [(true, false), (false, true)] {
        let conversation = &mut conversation();
        conversation.recall_reply("a/m", &[call("a", "ls", "{}")], |_| is_ours);
        let text = "about DSML".into();
        conversation.recall_result(CallResult {
            id: "a",
            text,
            attachments: "",
            failed: true,
            ran: false,
            nested: Vec::new(),
        });
        assert_eq!(conversation.memory.history.markup_is_subject(), is_subject);
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(64))]

    #[test]
    fn every_call_keeps_its_place_and_gets_an_id_of_its_own(
        replies in prop::collection::vec(prop::collection::vec(("[ ab]?", 0..4_usize), 1..4), 1..5),
    ) {
        let forms = [("ls", "{}", 1), ("", "{}", 1), ("read", r#"{"path":"a"}{"path":"b"}"#, 2), ("Bash", "{command", 1)];
        let conversation = &mut conversation();
        let mut ids = std::collections::HashSet::new();
        for sent in replies {
            conversation.prompt("Go on.".into());
            let finished = reply(conversation, sent.iter().map(|(id, form)| call(id, forms[*form].0, forms[*form].1)).collect());
            prop_assert_eq!(finished.blocks.len(), sent.iter().map(|(_, form)| forms[*form].2).sum::<usize>());
            let mut sources = Vec::new();
            for block in &finished.blocks {
                let (source, id) = match block {
                    FinishedBlock::Kept(source) => (Some(*source), &sent[*source].0),
                    FinishedBlock::Call(call) if !call.name.is_empty() => (call.source, &call.id),
                    other => panic!("{other:?}"),
                };
                sources.extend(source);
                prop_assert!(!id.trim().is_empty() && ids.insert(id.clone()));
            }
            prop_assert!(sources.into_iter().eq(0..sent.len()));
        }
    }
}
