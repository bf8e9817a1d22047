//! Whole runs, played through [`Guards`].

use proptest::prelude::*;

use super::*;
use crate::value::Object;

pub fn said(text: &str) -> EndedReply<'_> {
    EndedReply { text, has_reasoning: false, calls: &[], ending: Ending::Finished, question: None, can_nudge: true }
}

#[derive(Debug, Clone)]
pub struct Played {
    tool: &'static str,
    arguments: Object,
    output: String,
    failed: bool,
    ran: bool,
}

pub fn ran(tool: &'static str, input: &str) -> Played {
    let field = match tool {
        "bash" | "shell" => "command",
        "read" => "path",
        _ => "input",
    };
    Played {
        tool,
        arguments: Object(vec![(field.into(), input.into())]),
        output: String::new(),
        failed: false,
        ran: true,
    }
}

impl Played {
    pub fn gives(self, output: &str) -> Self {
        Self { output: output.to_owned(), ..self }
    }

    pub fn fails(self, output: &str) -> Self {
        Self { failed: true, ..self.gives(output) }
    }

    pub fn bounces(self, output: &str) -> Self {
        Self { ran: false, ..self.fails(output) }
    }

    pub fn with<T>(&self, hear: impl FnOnce(&Exchange) -> T) -> T {
        let effect = match self.tool {
            "read" | "grep" => Effect::Reads,
            "write" => Effect::ChangesFile,
            "bash" => Effect::RunsCommand,
            _ => Effect::Other,
        };
        let Self { tool, ref arguments, ref output, failed, ran } = *self;
        hear(&Exchange { tool, effect, arguments, output, failed, ran, is_last: true })
    }
}

/// The steps of up to 50 replies, each with the number of its reply.
fn play(guards: &mut Guards, reply: impl Fn(u32) -> Vec<Played>) -> Vec<(u32, GuardStep)> {
    let mut steps = Vec::new();
    for turn in 1..=50 {
        let played = reply(turn);
        let calls: Vec<_> =
            played.iter().map(|call| MadeCall { tool: call.tool, arguments: &call.arguments }).collect();
        if let Some(stop) = guards.reply(&EndedReply { calls: &calls, ..said("") }) {
            steps.push((turn, stop));
            break;
        }
        for (index, call) in played.iter().enumerate() {
            let note =
                call.with(|exchange| guards.result(&Exchange { is_last: index + 1 == played.len(), ..*exchange }));
            steps.extend(note.map(|note| (turn, note)));
        }
    }
    steps
}

fn turns(call: impl Fn(u32) -> Played) -> Vec<u32> {
    play(&mut Guards::default(), |turn| vec![call(turn)]).into_iter().map(|(turn, _)| turn).collect()
}

#[test]
fn a_repeat_is_noted_and_then_stopped() {
    assert_eq!(turns(|_| ran("read", "a").fails("No such file")), [3, 8]);
    assert_eq!(turns(|n| ran("bash", "pytest").fails(&format!("1 failed in 0.{n}s"))), [3, 8]);
    let in_any_order =
        |n| (0..20).map(|test| format!("test {} failed\n", (test + n) % 20)).collect::<Vec<_>>().concat();
    assert_eq!(turns(|n| ran("bash", "cargo test").fails(&in_any_order(n))), [3, 8]);
    assert_eq!(turns(|_| ran("read", "a").gives("Ripe in 5s")), [3, 20]);
    assert_eq!(turns(|n| ran("bash", "pytest").gives(&format!("1 passed in 0.{n}s"))), [4, 21]);
    assert_eq!(turns(|_| ran("write", "a").gives("Written")), [3, 20]);
}

#[test]
fn a_loop_that_varies_is_noted_and_then_stopped() {
    assert_eq!(turns(|n| ran("grep", &format!("p{n}")).gives("a.md:1: pears")), [6, 22]);
    assert_eq!(turns(|n| ran("bash", &format!("rg p{n}")).gives("a.md:1: pears")), [6, 22]);
    assert_eq!(turns(|n| ran("searchDocs", &format!("p{n}")).gives("Pears")), [6, 22]);
    assert_eq!(turns(|n| ran("bash", &format!("pytest | tail -{n}")).gives(&format!("1 failed in 0.{n}s"))), [6, 22]);
    assert_eq!(turns(|_| ran("bash", "sed -i s/a/b/ a; make").fails("Error")), [3, 8]);
    assert_eq!(turns(|n| ran("write", &format!("{n}")).bounces(&format!("No path.\n\nReceived: {n}"))), [6, 10]);
    assert_eq!(turns(|n| ran("read", &format!("{}", n % 3)).gives(&format!("{}", n % 3))), [8, 24]);
}

#[test]
fn progress_is_left_alone() {
    let runs: [fn(u32) -> Played; 12] = [
        |n| {
            if n % 2 == 0 { ran("write", &format!("{n}")).gives("Written") } else { ran("bash", "make").fails("Error") }
        },
        |n| ran("bash", &format!("mkdir {n}")).gives("(no output)"),
        |n| ran("bash", &format!("touch {n} && echo done")).gives("done\n"),
        |n| ran("bash", &format!("bench --threads {n}")).gives(&format!("1.{n}s")),
        |n| ran("bash", &format!("sed -i s/a/{n}/ a; make")).fails("Error"),
        |n| ran("bash", &format!("sed -n {n}p log")).gives(&format!("12:00:{n:02} login failed")),
        |n| ran("read", &format!("{n}/__init__.py")).gives("# A package."),
        |n| ran("search_and_replace", &format!("{n}")).gives("ok"),
        |n| ran("close_ticket", &format!("{n}")).gives("ok"),
        |n| ran("next_page", "").gives(&format!("row {n}")),
        |_| ran("bash", "sleep 5; test -f ready").fails("Exit code 1"),
        |_| ran("waitForJob", "7").gives("running"),
    ];
    for (index, run) in runs.into_iter().enumerate() {
        assert_eq!(turns(run), [0; 0], "run {index}");
    }
}

#[test]
fn changing_a_file_back_is_progress_but_not_for_ever() {
    assert_eq!(turns(|n| ran("write", &format!("{}", n % 2)).gives("Written")), [47]);
}

#[test]
fn a_reply_counts_once_and_an_answer_is_never_stopped() {
    let mut guards = Guards::default();
    let misses = |turn| (0..30).map(|n| ran("grep", &format!("{turn} {n}")).fails("Bad pattern")).collect();
    let steps = play(&mut guards, |turn| if turn <= 9 { misses(turn) } else { Vec::new() });
    assert!(matches!(steps[..], [(6, _), (10, GuardStep { rule: stall::DEAD_REPLY, .. })]));
    assert_eq!(guards.reply(&said("The pattern is wrong.")), None);
}

#[test]
fn an_answer_ends_the_count_though_no_prompt_follows() {
    let mut guards = Guards::default();
    for _ in 0..30 {
        assert_eq!(ran("bash", "git status").gives("clean").with(|exchange| guards.result(exchange)), None);
        assert_eq!(guards.reply(&said("Nothing has changed.")), None);
    }
}

#[test]
fn a_guard_that_is_off_says_nothing_but_a_question_is_still_told() {
    let mut guards = Guards::without(|_| true);
    guards.prompt("Go.");
    assert_eq!(play(&mut guards, |_| vec![ran("read", "a").fails("No such file")]), []);
    assert!(!guards.chunk(&"Again. ".repeat(9000)));
    assert_eq!(["", "Next:"].map(|text| guards.reply(&said(text))), [None, None]);
    assert!(guards.reply(&EndedReply { question: Some(("leaked-call", "Meant?")), ..said("x") }).is_some());
}

#[test]
fn once_the_questions_are_spent_only_a_reply_without_text_is_an_error() {
    for (text, stands) in [("Like this:", true), ("", false)] {
        let mut guards = Guards::default();
        let reply = EndedReply { question: Some(("leaked-call", "Meant?")), ..said(text) };
        let [first, second, last] = [(); 3].map(|()| guards.reply(&reply).map(|step| step.action));
        assert!(matches!([first, second], [Some(Action::Tell(_)), Some(Action::Tell(_))]));
        assert!(if stands { last.is_none() } else { matches!(last, Some(Action::Stop(_))) });
    }
}

#[test]
fn what_the_model_and_the_user_read() {
    let mut guards = Guards::default();
    let dead = EndedReply { has_reasoning: true, ..said("") };
    let replies = [said("Next:"), dead, dead, dead, EndedReply { ending: Ending::Length, ..dead }];
    let mut steps: Vec<_> = replies.iter().filter_map(|reply| guards.reply(reply)).collect();
    let calls = [MadeCall { tool: "write", arguments: &Object::default() }];
    for calls in [&calls[..], &[], &[]] {
        assert!(guards.chunk(&format!("A plan.\n{}", "Again! ".repeat(3000))));
        steps.extend(guards.reply(&EndedReply { calls, ending: Ending::Aborted, ..said("") }));
    }
    for (varies, outcome) in [0, 1].into_iter().flat_map(|varies| [Played::fails, Played::gives].map(|to| (varies, to)))
    {
        let run = play(&mut Guards::default(), |n| vec![outcome(ran("grep", &format!("{}", n * varies)), "None")]);
        assert_eq!(run[0].1.notes_same_call(), varies == 0);
        steps.extend(run.into_iter().map(|(_, step)| step));
    }
    let lines: Vec<_> = steps.iter().map(|step| format!("{}: {:?}", step.rule, step.action)).collect();
    insta::assert_snapshot!(lines.join("\n"));
}

proptest! {
    #![proptest_config(crate::testing::seeded(64))]

    #[test]
    fn any_series_of_stalls_ends_even_when_our_words_come_back_as_a_prompt(kinds in prop::collection::vec(0..4_usize, 24)) {
        let replies = [
            said(""),
            said("Next:"),
            EndedReply { question: Some(("leaked-call", "Meant?")), ..said("x") },
            EndedReply { ending: Ending::Error { message: "Broke", may_retry: true }, ..said("x") },
        ];
        let mut guards = Guards::default();
        let ends = kinds.into_iter().any(|kind| match guards.reply(&replies[kind]).map(|step| step.action) {
            Some(Action::Tell(say) | Action::Retry { say: Some(say), .. }) => {
                guards.prompt(&say);
                false
            }
            action => matches!(action, None | Some(Action::Stop(_))),
        });
        prop_assert!(ends);
    }

    #[test]
    fn a_run_with_something_new_in_each_reply_is_left_alone(new_is_first: [bool; 32]) {
        let steps = play(&mut Guards::default(), |turn| {
            let mut calls = vec![ran("read", "a").fails("No such file"), ran("read", "log").gives(&format!("{turn}"))];
            calls.rotate_left(usize::from(new_is_first[turn as usize % 32]));
            calls
        });
        prop_assert_eq!(steps, []);
    }
}
