//! Recognises a reply that ends by announcing an immediate step. A missed one costs the user a "go on"; a wrong one
//! pushes the model past a point where it meant to stop. So every doubt means no.

use once_cell::sync::Lazy;
use regex::Regex;

/// No announcement is longer, in bytes.
const LONGEST_SENTENCE: usize = 400;

/// Anywhere in a reply, these hand the turn to the user.
const HANDOVERS: &str = "let me know|let us know|tell me|if you|once you|when you|after you|until you|unless you|\
    before you|as soon as you|whenever you|would you|do you|can you|could you|you can|you could|you need to|you must|\
    you'll need|you will need|want me to|like me to|shall i|should i|may i |please|say the word|say so|happy to|\
    approv|your confirm|your go|go-ahead|green light|your ok|your permission|your reply|your answer|your decision|\
    your call|your input|your feedback|your sign|for you to|wait for you|waiting for you|waiting on you|\
    your turn|your word|for confirmation|on confirmation|with permission|with you|give me|send me|reply yes|is it ok|standing by|blocked on|\
    吗|要不要|是否需要|是否要|是否继续|需要我|如果你|如果您|如需|如有|若需|需要的话|是否可以|需要你|需要您|麻烦你|随时|你回复|您回复|即可|\
    告诉我|等你|等您|待你|待您|等待你|等待您|你确认|您确认|确认后|同意后|批准|你可以|您可以";

/// Every announcement without a final colon or ellipsis has one of these. They spare most replies the patterns.
const OPENERS: &str = "let me|let's|let us|i'll|i will|going to|need to|time to|我|接下来|现在|下面";

const ACKNOWLEDGEMENTS: &str = "understood|noted|got it|will do|明白|收到|记住了|好的，我会";
const AT_ONCE: &str = "now|next|first|start|let me|let's|现在|接下来|让我|我先|我来";
const UNPROMPTED: &str = "so i|now|let me|let's|所以|现在|接下来|让我|我先";

const STEP_VERBS: &str = "adapt|add|address|adjust|analy[sz]e|append|apply|begin|build|bump|call|change|check|\
    clean|commit|compare|compile|configure|confirm|continue|convert|copy|correct|count|create|debug|define|delete|\
    deploy|determine|dig|dive|do|double-check|download|edit|examine|execute|explore|extract|fetch|figure|find|\
    finish|fix|format|gather|generate|get|go through|grab|grep|handle|hook|identify|implement|import|initiali[sz]e|\
    insert|inspect|install|investigate|kick|launch|lint|list|load|locate|look|make|merge|migrate|modify|move|open|\
    patch|peek|print|proceed|pull|push|put|query|read|refactor|register|remove|rename|replace|reproduce|resolve|\
    restart|restore|retry|revert|review|rewrite|run|save|scan|search|see|set|simplify|split|stage|start|switch|\
    tackle|take|test|trace|try|understand|undo|update|upgrade|use|validate|verify|view|wire|work|write";

const CHINESE_STEP_VERBS: &str = "查看|看看|看一下|看下|检查|查一下|查找|找到|查询|读取|阅读|读一下|搜索|运行|执行|跑|测试|验证|确认一下|处理|\
    编写|写|创建|新建|添加|增加|加上|补充|修改|修复|修正|更新|编辑|删除|移除|替换|重构|实现|安装|构建|编译|打开|列出|分析|排查|调试|\
    定位|生成|提交|应用|调用|获取|尝试|试试|改";

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// "Now let me write the tests", "The import is wrong, so I'll fix it", "现在让我来修改配置". "Then I'll" and
/// "and I'll" are left out: they follow some other step, often the user's.
static INTENT: Lazy<Regex> = Lazy::new(|| {
    let lead = "now|next|first|so|but|ok|okay|alright|sure|good|great|perfect|finally";
    let subject = "let me|let's|let us|i'll|i will|i'm (?:now )?going to|i am (?:now )?going to|\
        (?:now|next|first),? i need to|i now need to|(?:it's )?time to";
    let adverb = "now|first|next|also|just|quickly|then|actually|carefully|go ahead and|have a";
    let english = format!("(?:(?:{lead}),? )*(?:{subject}) (?:(?:{adverb}) )*(?:re-?)?(?:{STEP_VERBS})(?:[ :.!…]|$)");
    let lead = "(?:好的?|现在|接下来|下面|首先|接着|那么|那|所以|最后|下一步)，?";
    let modal = "现在|马上|立即|这就|就|先|再|来|去|将|要|会|需要|继续|开始";
    let subject = format!("(?:{lead})*(?:(?:然后)?让我们?|我们?(?:{modal}))|(?:{lead})+(?:我们?|{modal})");
    let chinese = format!(
        "(?:{subject})(?:{modal}|快速|仔细|重新|直接|逐个)*(?:[把为给对用在帮][^，。]*)?\
         (?:{CHINESE_STEP_VERBS})(?:[^了过完好的到]|$)"
    );
    pattern(&format!("(?:^|[,;:—–，；：] ?| - )(?<step>{english}|{chinese})"))
});

/// "Now running the tests:", "Now the config:", "现在修改配置：". These count only before a colon or an ellipsis.
static FRAGMENT: Lazy<Regex> = Lazy::new(|| {
    let doing = "add|apply|build|check|creat|edit|fix|implement|inspect|install|look|open|read|remov|(?:re-?)?runn|\
        search|test|updat|verify|writ";
    pattern(&format!(
        "^(?:(?:(?:now|next),? )?(?:i'm (?:now )?)?(?:{doing})ing |(?:now|next),? (?:{STEP_VERBS}|for the|the) |\
         (?:现在|接下来|下面|正在)，?(?:{CHINESE_STEP_VERBS}))"
    ))
});

/// From the subject on: a manner of speaking, or a step that the rest of the sentence already takes.
static FIGURE_OF_SPEECH: Lazy<Regex> = Lazy::new(|| {
    pattern(
        "(?-u:\\b)(?:call it|how it goes|add that|whatever|(?:make|take|do) no|finish here|by saying|with what we have)\
         (?-u:\\b)|(?:me see|do that)\\.?$|: [a-z0-9]|：[^_ ]|你的意见",
    )
});

/// In the last sentence: the step is for later, or depends on something.
static DEFERRAL: Lazy<Regex> = Lazy::new(|| {
    pattern(
        "(?-u:\\b)(?:if|once|when|whenever|after|afterwards?|unless|until|upon|later|tomorrow|tonight|soon|eventually|\
         future|separately|follow-up|from now on|going forward|next (?:time|week|turn|session|step|message|pr)|\
         in mind|a note|a day|a break|my best|no more|nothing|always|every|each time|sure to|get back|wait|pause|stop here|see you|that as)(?-u:\\b)|\
         如果|一旦|的话|避免|收到|[^然最]后[，再我]|之后|以后|稍后|今后|后续|下次|明天|等待|等到|不会|不再|暂不",
    )
});

/// "Check if it builds" is a step, not a condition.
static INQUIRY: Lazy<Regex> = Lazy::new(|| pattern("(?:check|see|verify|test|confirm|find out) (?:if|when) "));

/// The user asked for a plan or for words only, or wants to be asked first.
static WORDS_ONLY: Lazy<Regex> = Lazy::new(|| {
    pattern(
        "(?-u:\\b)(?:plan(?:s|ning)?|outline|propos(?:e|al)|approach|strategy|roadmap|dry.run|read.only|hold off|\
         (?:how|what) (?:would|will|do) you|what you(?:'d|'ll| would| will| intend|'re going| are going)|\
         how you(?:'d|'ll| would| will)|(?:what|which|the|your) (?:next )?steps|next step|walk me through|\
         (?:just|only) (?:tell|explain|describe|answer|say|list|reply)|(?:reply|respond|answer) (?:with|only|exactly)|\
         translate|repeat after|wait (?:for|until)|ask (?:me )?(?:first|before)|check with me|my approval|until i|\
         before (?:you )?(?:do|mak|chang|start|runn?|touch|edit)(?:e|ing)?|no (?:tools|changes|edits)|\
         (?:don't|do not|without) (?:(?:do|run|us|call|mak|chang|edit|touch|modify|writ|execut)(?:e|n?ing)? any|\
         (?:use|using|call|calling) tools|[^.]*yet)[a-z]*)(?-u:\\b)|\
         计划|方案|规划|思路|步骤|打算|先不要|先别|暂时不要|不要(?:动|执行|运行|修改任何|调用)|别动|只需?(?:告诉|说明|解释|回答)|等我|先问|翻译",
    )
});

/// "Carry out the plan" names a plan without asking for one.
static GO_AHEAD: Lazy<Regex> = Lazy::new(|| {
    pattern(
        "(?:implement|execute|follow|carry out|go ahead with|proceed with|continue with) (?:the|this|that|your) plan|\
         (?:按照?|执行|实施)(?:这个|你的|该|上述)?(?:计划|方案)",
    )
});

pub fn announces_step(reply: &str, prompt: &str) -> bool {
    let Some(sentence) = last_sentence(reply).map(plain) else { return false };
    let trails_off = sentence.ends_with([':', '：', '…']) || sentence.ends_with("...");
    if !trails_off && !mentions(&sentence, OPENERS) {
        return false;
    }
    let reply = plain(reply);
    !asks(&reply)
        && !mentions(&reply, HANDOVERS)
        && !reply.replace("请求", "").contains('请')
        && (states_intent(&sentence, trails_off) || trails_off && is_own_fragment(&sentence))
        && (sentence.ends_with([':', '：']) || !is_for_later(&reply, &sentence))
        && !WORDS_ONLY.is_match(&GO_AHEAD.replace_all(&plain(prompt), ""))
}

/// "Now add this to your config:" has the same form, but is for the user to do.
fn is_own_fragment(sentence: &str) -> bool {
    FRAGMENT.is_match(sentence) && !mentions(sentence, "your |the following|the browser|以下")
}

fn states_intent(sentence: &str, trails_off: bool) -> bool {
    let Some(step) = INTENT.captures(sentence).and_then(|found| found.name("step")) else { return false };
    let (lead_in, step) = sentence.split_at(step.start());
    // In "Pick one, I'll build it" the lead-in is the user's part.
    let follows_on = lead_in.is_empty() || trails_off || lead_in.ends_with("了，") || mentions(step, UNPROMPTED);
    follows_on && !DEFERRAL.is_match(lead_in) && !FIGURE_OF_SPEECH.is_match(step)
}

/// "Understood. I'll use tabs." is a promise, not a step.
fn is_for_later(reply: &str, sentence: &str) -> bool {
    let acknowledges = ACKNOWLEDGEMENTS.split('|').any(|start| reply.starts_with(start));
    DEFERRAL.is_match(&INQUIRY.replace_all(sentence, "")) || acknowledges && !mentions(sentence, AT_ONCE)
}

fn mentions(text: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| text.contains(phrase))
}

/// Lower-case prose, with a stand-in for each piece of code.
fn plain(text: &str) -> String {
    let prose: Vec<_> = text.split('`').step_by(2).collect();
    prose.join("_").to_lowercase().replace('’', "'").replace('*', "")
}

fn asks(reply: &str) -> bool {
    let ends_word = |rest: &str| !rest.starts_with(|next: char| next.is_ascii_alphanumeric() || next == '.');
    reply.contains('？') || reply.split('?').skip(1).any(ends_word)
}

/// `None` when the reply ends in a list, quotation, table or code, where a first person may be anyone's.
fn last_sentence(reply: &str) -> Option<&str> {
    let line = reply.trim_end().lines().next_back()?;
    let is_prose = line.trim_start_matches("**").starts_with(|first: char| first.is_alphabetic() || first == '`');
    if !is_prose || line.ends_with(['"', '”', '」']) || reply.matches("```").count() % 2 == 1 {
        return None;
    }
    let body = line.trim_end_matches(['.', '!', '。', '！', '*', ' ']);
    let stops = [". ", "! ", "。", "！"].into_iter().filter_map(|stop| Some(body.rfind(stop)? + stop.len()));
    let sentence = line[stops.max().unwrap_or(0)..].trim();
    (sentence.len() <= LONGEST_SENTENCE).then_some(sentence)
}
