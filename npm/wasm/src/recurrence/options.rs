//! The options of `Recurrence.from`, to and from the engine's builder.

use loop_recur::{Cron, Dialect, Moment, Recurrence, RecurrenceBuilder, Rule};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

use super::{Refusal, time};

#[wasm_bindgen]
extern "C" {
    /// The options, whose types the wrapper has checked. A time is ISO 8601, and a rule is its text.
    #[derive(Debug)]
    #[wasm_bindgen(typescript_type = "object")]
    pub type Options;

    #[wasm_bindgen(method, indexing_getter)]
    fn text(this: &Options, name: &str) -> Option<String>;
    #[wasm_bindgen(method, indexing_getter)]
    fn texts(this: &Options, name: &str) -> Vec<String>;
    #[wasm_bindgen(method, indexing_getter)]
    fn flag(this: &Options, name: &str) -> bool;
    #[wasm_bindgen(method, indexing_setter)]
    fn set(this: &Options, name: &str, value: JsValue);
}

/// A builder with the options that may also accompany a text.
pub(super) fn builder(
    start: Option<String>,
    zone: Option<String>,
    start_always_occurs: bool,
) -> Result<RecurrenceBuilder, Refusal> {
    let mut builder = Recurrence::builder().start_always_occurs(start_always_occurs);
    let mut zone = zone.map(|zone| time::zone(&zone, "zone")).transpose()?;
    if let Some(start) = start {
        let start = time::read(&start, "start")?;
        builder = builder.start(start.moment);
        zone = zone.or(start.zone).or(start.offset);
    }
    if let Some(zone) = zone {
        builder = builder.zone(zone);
    }
    Ok(builder)
}

impl Options {
    pub(super) fn build(&self) -> Result<Recurrence, Refusal> {
        let end = self.text("end").map(|end| time::read(&end, "end")).transpose()?;
        let builder =
            builder(self.text("start"), self.text("zone"), self.flag("startAlwaysOccurs"))?
                .floating(self.flag("floating"))
                .rules(self.rules("rules")?)
                .exrules(self.rules("exrules")?)
                .rdates(self.dates("rdates")?)
                .exdates(self.dates("exdates")?)
                .cron(self.cron()?)
                .end(end.map(|end| end.moment));
        Ok(builder.build()?)
    }

    /// Sets each option that the recurrence has, and leaves out the others.
    pub(super) fn fill(&self, recurrence: &Recurrence) {
        let cron = recurrence.cron();
        for (name, text) in [
            ("cron", cron.map(Cron::to_string)),
            ("dialect", cron.map(|cron| cron.dialect().to_string())),
            ("start", recurrence.start().map(time::write)),
            ("end", recurrence.end().map(time::write)),
            ("zone", Some(recurrence.zone().to_string())),
        ] {
            text.into_iter().for_each(|text| self.set(name, text.into()));
        }
        for (name, is_set) in [
            ("floating", recurrence.is_floating()),
            ("startAlwaysOccurs", recurrence.start_always_occurs()),
        ] {
            if is_set {
                self.set(name, JsValue::TRUE);
            }
        }
        let rules = |rules: &[Rule]| rules.iter().map(Rule::to_string).collect::<Vec<_>>();
        let dates = |dates: &[Moment]| dates.iter().copied().map(time::write).collect();
        for (name, texts) in [
            ("rules", rules(recurrence.rules())),
            ("exrules", rules(recurrence.exrules())),
            ("rdates", dates(recurrence.rdates())),
            ("exdates", dates(recurrence.exdates())),
        ] {
            if !texts.is_empty() {
                self.set(name, texts.into());
            }
        }
    }

    fn rules(&self, name: &str) -> Result<Vec<Rule>, Refusal> {
        let read = |(index, text): (usize, &String)| {
            text.parse().map_err(|error| Refusal::within(&format!("{name}[{index}]"), error))
        };
        self.texts(name).iter().enumerate().map(read).collect()
    }

    fn dates(&self, name: &str) -> Result<Vec<Moment>, Refusal> {
        self.texts(name).iter().map(|text| Ok(time::read(text, name)?.moment)).collect()
    }

    fn cron(&self) -> Result<Option<Cron>, Refusal> {
        let dialect = self.text("dialect").map_or(Ok(Dialect::default()), |name| name.parse());
        let dialect = dialect.map_err(|error| Refusal::of_option("dialect", error))?;
        let cron = self.text("cron").map(|expression| Cron::parse(&expression, dialect));
        cron.transpose().map_err(|error| Refusal::of_option("cron", error))
    }
}
