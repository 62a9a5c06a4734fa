//! The table that maps each clause to its conformance cases.

use anyhow::{Result, ensure};
use loop_conformance::{Level, Suite};

/// Fails for a clause that has neither a case nor a reason to have none.
pub(crate) fn table(suite: &Suite) -> Result<String> {
    let mut table = String::from(
        "# Clauses and their cases\n\n\
         <!-- Generated from fixtures/conformance/ by `cargo xtask generate`. Do not edit. -->\n\n\
         `store`, `rrule` and `state` are the three specifications, and `decided` is what\n\
         [we settled](decisions.md). Pass a group's name to `--filter` to run its cases.\n\n\
         | Clause | It says | Spec-level cases | All cases | Groups |\n| --- | --- | --: | --: | --- |\n",
    );
    for clause in suite.clauses() {
        let cases: Vec<_> =
            suite.cases().iter().filter(|case| case.clauses.contains(&clause.id)).collect();
        ensure!(
            cases.is_empty() == clause.out_of_scope.is_some(),
            "the clause {} needs either cases or `out_of_scope`",
            clause.id
        );
        let required = cases.iter().filter(|case| case.level == Level::Spec).count();
        let mut groups: Vec<_> = cases
            .iter()
            .map(|case| format!("`{}`", case.id.split('/').take(2).collect::<Vec<_>>().join("/")))
            .collect();
        groups.dedup();
        let groups = clause
            .out_of_scope
            .as_ref()
            .map_or(groups.join(", "), |reason| format!("Out of scope: {reason}"));
        table += &format!(
            "| `{}` | {} | {required} | {} | {groups} |\n",
            clause.id,
            clause.text,
            cases.len()
        );
    }
    Ok(table)
}

#[test]
fn a_clause_with_no_case_fails_unless_it_is_out_of_scope() {
    let table_of =
        |clause| table(&Suite::from_files([("conformance/suite.yaml", clause)]).unwrap());
    assert!(table_of("clauses: [{id: a, text: b}]").is_err());
    assert!(table_of("clauses: [{id: a, text: b, out_of_scope: c}]").is_ok());
}
