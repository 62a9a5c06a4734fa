//! Loading the cases, and exporting them.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::fs;
use std::path::Path;

use loop_schema::input::unbundle;
use loop_schema::{Code, Error, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::expand::{Templates, expand, merge};
use crate::{Case, Clause, Level, Tier, vectors};

/// All the cases.
#[derive(Debug, Clone)]
pub struct Suite {
    pub(crate) cases: Vec<Case>,
    pub(crate) clauses: Vec<Clause>,
    pub(crate) templates: Templates,
}

/// `suite.yaml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Common {
    clauses: Vec<Clause>,
    #[serde(default)]
    templates: Templates,
    /// For a zone whose rules have changed lately, the tzdb that the vectors need.
    #[serde(default)]
    recent_zones: BTreeMap<String, String>,
}

/// Each row of a group is merged onto the rest of the group, and is one case.
#[derive(Deserialize)]
struct Group {
    id: String,
    #[serde(default)]
    rows: Map<String, Value>,
    vectors: Option<String>,
    #[serde(flatten)]
    shared: Map<String, Value>,
}

#[derive(Deserialize)]
struct Row {
    clauses: Vec<String>,
    level: Level,
    tzdb: Option<String>,
    #[serde(default)]
    then: Vec<Value>,
    #[serde(flatten)]
    first: Map<String, Value>,
}

impl Suite {
    /// The cases of this release.
    ///
    /// ```
    /// let suite = loop_conformance::Suite::embedded()?;
    /// let case = suite.cases().iter().find(|case| case.id == "e2e/school-trip");
    /// assert_eq!(case.map(|case| case.level), Some(loop_conformance::Level::Spec));
    /// # Ok::<(), loop_conformance::Error>(())
    /// ```
    ///
    /// # Errors
    /// None, unless the cases that were embedded in this build are damaged.
    pub fn embedded() -> Result<Self> {
        Self::from_files(unbundle(include_str!("cases.bundle")))
    }

    /// The cases, by tier.
    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// Every clause.
    pub fn clauses(&self) -> &[Clause] {
        &self.clauses
    }

    /// Writes each case as `ID.json` with nothing abbreviated, and the clauses as `clauses.json`.
    ///
    /// # Errors
    /// [`Code::IoError`].
    pub fn export(&self, folder: impl AsRef<Path>) -> Result<()> {
        let cases =
            self.cases.iter().map(|case| (&*case.id, expand(&json!(case), &self.templates)));
        for (name, content) in cases.chain([("clauses", json!(self.clauses))]) {
            let path = folder.as_ref().join(format!("{name}.json"));
            let written = path
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(&path, format!("{content:#}\n")));
            written.map_err(|error| Error::io("write", &error).in_file(&path))?;
        }
        Ok(())
    }

    /// Loads files that are named by their path below `fixtures/`.
    pub fn from_files<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        let files: BTreeMap<_, _> = files.into_iter().collect();
        let file =
            |name: &str| files.get(name).copied().ok_or_else(|| faulty(name, "no such file"));
        let common: Common = yaml("suite.yaml", file("conformance/suite.yaml")?)?;

        let mut cases = Vec::new();
        for (name, text) in &files {
            let Some((tier, _)) =
                name.strip_prefix("conformance/").and_then(|rest| rest.split_once('/'))
            else {
                continue;
            };
            for mut group in yaml::<Vec<Group>>(name, text)? {
                for line in
                    group.vectors.as_deref().map(file).transpose()?.unwrap_or_default().lines()
                {
                    let vector = line.parse().map_err(|error| faulty(name, error))?;
                    group.rows.extend([vectors::row(&vector, &common.recent_zones)]);
                }
                cases.extend(group.cases(tier.parse()?)?);
            }
        }
        cases.sort_by_key(|case| case.tier);

        let mut ids = HashSet::new();
        for case in &cases {
            let is_known = |id: &String| common.clauses.iter().any(|clause| clause.id == *id);
            if !ids.insert(&case.id)
                || case.clauses.is_empty()
                || !case.clauses.iter().all(is_known)
            {
                return Err(faulty(
                    &case.id,
                    "the id is a duplicate, or a clause is missing or unknown",
                ));
            }
            if !case.steps.iter().all(|step| step.has_one_expectation()) {
                return Err(faulty(
                    &case.id,
                    "each step needs exactly one of `expect`, `error` and `reply`",
                ));
            }
        }
        Ok(Self { cases, clauses: common.clauses, templates: common.templates })
    }
}

impl Group {
    fn cases(self, tier: Tier) -> Result<Vec<Case>> {
        let mut rows: Vec<_> = self
            .rows
            .iter()
            .map(|(name, row)| (format!("{tier}/{}/{name}", self.id), row.clone()))
            .collect();
        if rows.is_empty() {
            rows.push((format!("{tier}/{}", self.id), json!({})));
        }
        let case = |(id, changes): (String, Value)| {
            let row = merge(self.shared.clone().into(), &changes);
            let Row { clauses, level, tzdb, then, first } =
                serde_json::from_value(row).map_err(|error| faulty(&id, error))?;
            let steps = serde_json::from_value([first.into()].into_iter().chain(then).collect())
                .map_err(|error| faulty(&id, error))?;
            Ok(Case { id, tier, level, clauses, tzdb, steps })
        };
        rows.into_iter().map(case).collect()
    }
}

fn yaml<T: DeserializeOwned>(name: &str, text: &str) -> Result<T> {
    let options = serde_saphyr::options! { strict_booleans: true };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| faulty(name, error))
}

fn faulty(place: &str, cause: impl Display) -> Error {
    Error::new(Code::ParseError, "case", format!("{place}: {cause}"))
}
