//! Checking that the owner of an escalation is a person or a role.
//!
//! An owner is refused only if every word of it is in these lists, or if it opens by denying that
//! there is one. So "nobody yet" and "the agent" are refused, and "agent platform team" is not.

use std::collections::HashMap;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

use crate::reference::{is_cjk, names_loop};

/// An owner that starts with one of these words names nobody, whatever follows.
const NOBODY: &str = "nobody noone awaiting unassigned unowned unknown undecided undefined unspecified \
    whoever someone somebody anyone anybody everyone everybody tbd tba tbc todo fixme placeholder \
    niemand jemand irgendwer unbekannt keiner nadie alguien ninguno desconocido cualquiera \
    ninguem alguem nenhum desconhecido aucun inconnu quelqu nessuno qualcuno sconosciuto \
    iemand onbekend nikt ktos ingen kimse nikdo senki nimeni никто неизвестно ніхто κανείς ไม่มี";

/// These words mean that there is no owner, unless another word names one.
const VAGUE: &str = "none null nil na nn nan no not empty blank pending open later unclear \
    whom who all any other others assigned determined decided confirmed defined needed \
    needs missing unset xxx they them you your insert fill \
    idk nd default orphaned vacant relevant appropriate somewhere attribuer нибудь אף אחד \
    nicht kein keine offen unklar alle zugewiesen asignar asignado pendiente definir determinar \
    todos atribuido pendente personne attribue determiner assigne tous assegnato assegnare definire niet \
    toegewezen brak yok atanmamıs belirsiz нет не назначен назначено кто все \
    无 無 無人 没人 待分配 未知 某人 任何人 \
    無し 誰か 誰も 誰でも \
    없음 미정 미지정 미할당 아무도 누군가 कोई नहीं अज्ञात لا أحد غير معين محدد معروف";

/// Before a lower-case word, these deny that there is an owner: "not staffed", "sem dono".
const DENIALS: &str = "no not without don't ei nicht kein keine ohne sin sem não pas sans non senza niet geen \
    nie brak не нет без tidak belum không chưa";

/// Chinese and Japanese have no spaces, so these count anywhere.
const DENIALS_WITHIN: [&str; 13] = [
    "未定",
    "未指",
    "未分配",
    "未割",
    "未アサイン",
    "待定",
    "暂无",
    "没有",
    "无人",
    "不明",
    "なし",
    "いない",
    "않음",
];

/// The loop, or the program that runs it.
const ITSELF: &str = "self me myself i we us itself loop agent agents subagent assistant ai llm \
    model bot automation system script run iteration orchestrator scheduler cron session \
    claude opus sonnet chatgpt gpt codex copilot gemini \
    ich wir selbst ki assistent yo agente asistente ia eu assistente moi io я агент бот \
    我 自己 代理 智能体 助手 机器人 私 自分 エージェント 에이전트";

/// A short owner that ends in one of these words is a program, as in "the triage loop".
const PROGRAMS: [&str; 4] = ["loop", "bot", "llm", "subagent"];

/// Generic words for an owner. They name one only together with another word, as in "agent team".
const GENERIC: &str = "owner assignee name person people human humans team role party responsible \
    verantwortlicher responsable responsavel equipo equipe 负责人 担当者 담당자";

const FILLER: &str = "the a an this that our my some one to be is by of on in from or for yet \
    now currently here else next future current same whole coding automated autonomous applicable \
    available set known sure can will up code right language large \
    der die das noch el la por o ainda le l un encore pour da il ancora nog то 本";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Nobody,
    Vague,
    Itself,
    Generic,
    Filler,
}

static KINDS: LazyLock<HashMap<String, Kind>> = LazyLock::new(|| {
    let lists = [
        (NOBODY, Kind::Nobody),
        (VAGUE, Kind::Vague),
        (ITSELF, Kind::Itself),
        (GENERIC, Kind::Generic),
        (FILLER, Kind::Filler),
    ];
    let words =
        |(list, kind): (&'static str, Kind)| list.split(' ').map(move |word| (plain(word), kind));
    lists.into_iter().flat_map(words).collect()
});

const NOT_AN_OWNER: &str = "the `owner` names nobody in particular; name a person or a role";
const OWN_OWNER: &str = "the `owner` is the loop itself; name a person or a role";

/// How many words of an owner are examined. No phrase that these lists describe is longer.
const LONGEST: usize = 12;

/// Why `owner` cannot own an escalation of this loop, or `None` if it can.
pub(super) fn fault(owner: &str, loop_id: &str) -> Option<&'static str> {
    if names_loop(owner, loop_id) || owner.ends_with("[bot]") {
        return Some(OWN_OWNER);
    }
    // An address or a mention may stand in angle brackets too.
    let is_template = owner.starts_with(['<', '{', '$']) && !owner.contains('@');
    let words = words(owner, loop_id);
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    // Punctuation may split one word into several, as in "t.b.d.".
    let kinds: Vec<_> = match KINDS.get(&words.concat()) {
        Some(kind) if words.len() > 1 && !owner.contains(' ') => vec![Some(*kind)],
        _ => words.iter().flat_map(|word| halves(word)).map(kind_of).collect(),
    };
    let opens_with_nobody = match *kinds {
        [Some(Kind::Nobody), None, ..] => !is_proper_name(owner),
        [Some(Kind::Nobody), ..] => true,
        _ => matches!(&*words, [to, be, ..] if to == "to" && be == "be"),
    };
    if is_template || is_denial(owner) || opens_with_nobody {
        return Some(NOT_AN_OWNER);
    }
    if words.len() <= 3 && PROGRAMS.iter().any(|program| owner.rsplit(' ').next() == Some(program))
    {
        return Some(OWN_OWNER);
    }
    let is_lettered = matches!(&*words, [team, letter] if team == "team" && (letter.len() == 1 || is_number(letter)));
    let has = |kind| kinds.contains(&Some(kind));
    match (has(Kind::Itself), has(Kind::Generic)) {
        _ if is_lettered || kinds.contains(&None) => None,
        _ if has(Kind::Nobody) || has(Kind::Vague) => Some(NOT_AN_OWNER),
        (true, false) => Some(OWN_OWNER),
        (false, true) => Some(NOT_AN_OWNER),
        (true, true) | (false, false) => None,
    }
}

fn kind_of(word: &str) -> Option<Kind> {
    // "4o" is a model's version. Words such as "unclaimed" and "unstaffed" are vague.
    let is_version = word.len() <= 2 || word.bytes().all(|byte| byte.is_ascii_digit());
    match KINDS.get(word) {
        Some(kind) => Some(*kind),
        None if is_version && word.starts_with(|c: char| c.is_ascii_digit()) => Some(Kind::Filler),
        None => (word.len() > 7 && word.starts_with("un") && word.ends_with("ed"))
            .then_some(Kind::Vague),
    }
}

/// Splits a word into two known words if its script has no spaces. Other words stay whole.
fn halves(word: &str) -> Vec<&str> {
    let mut cuts = word.char_indices().take(LONGEST).map(|(at, _)| word.split_at(at));
    match cuts.find(|(one, other)| KINDS.contains_key(*one) && KINDS.contains_key(*other)) {
        Some((one, other)) if word.contains(is_cjk) => vec![one, other],
        _ => vec![word],
    }
}

/// Whether it opens with two capitalised words, as "Ingen Berg" does.
fn is_proper_name(owner: &str) -> bool {
    let is_capitalised = |word: &str| {
        word.starts_with(char::is_uppercase) && word.chars().skip(1).all(char::is_lowercase)
    };
    owner.split(' ').take(2).filter(|word| is_capitalised(word)).count() == 2
}

fn is_denial(owner: &str) -> bool {
    let denies = |(first, rest): (&str, &str)| {
        let first = first.to_lowercase();
        rest.starts_with(char::is_lowercase) && DENIALS.split(' ').any(|denial| denial == first)
    };
    owner.split_once(' ').is_some_and(denies)
        || DENIALS_WITHIN.iter().any(|denial| owner.contains(denial))
}

/// The first words, in the form of the lists. The loop's id counts as "loop".
fn words(owner: &str, loop_id: &str) -> Vec<String> {
    let chunks = owner.split_whitespace().map(|chunk| match chunk.trim_matches(['(', ')', ',']) {
        chunk if names_loop(chunk, loop_id) && chunk.contains('_') => "loop",
        chunk if chunk.eq_ignore_ascii_case("n/a") => "na",
        chunk => chunk,
    });
    let words = chunks.flat_map(|chunk| {
        chunk.split(|c: char| c.is_ascii_punctuation() || "’。、，（）—–".contains(c))
    });
    words.filter(|word| !word.is_empty()).take(LONGEST).map(plain).collect()
}

/// A word in lower case, without the accents of European letters.
fn plain(word: &str) -> String {
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    word.nfkd().filter(|c| !is_accent(c)).flat_map(char::to_lowercase).collect()
}
