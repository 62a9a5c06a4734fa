//! Git repositories of state records.

use super::*;

pub(super) const KEY: &str = "Signing key expired";

/// A sound record with these escalations and lessons.
pub(super) fn record(loop_id: &str, escalated: &[&str], lessons: &[&str]) -> String {
    let escalation =
        |item: &&str| format!("\n  - {{item: '{item}', reason: No access, owner: Ana}}");
    let lesson = |note: &&str| format!("\n  - {{date: 2026-01-01, note: '{note}'}}");
    format!(
        "loop_id: {loop_id}\nlast_run: 2026-01-01\ncurrent_goal: Stay fresh\nnext_action: Read on\n\
         unresolved_risks: [{{risk: arm64, mitigation: none yet}}]\nescalated:{}\nlessons_learned:{}\n",
        escalated.iter().map(escalation).collect::<String>(),
        lessons.iter().map(lesson).collect::<String>(),
    )
}

pub(super) struct Repository(pub(super) Folder);

impl Repository {
    /// With `state/deps.yaml` in a first commit, tagged `start`.
    pub(super) fn with(escalated: &[&str]) -> Self {
        let repository = Self::empty();
        repository.commit(escalated, &[]).git("tag start");
        repository
    }

    pub(super) fn empty() -> Self {
        let repository = Self(Folder::new());
        repository.git("-c init.defaultBranch=main init -q");
        repository
    }

    /// A program that knows nothing of the user's settings, or of a hook that runs these tests.
    pub(super) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path("")).env_remove("KNOWTATION_DATA_DIR");
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GIT_"))
        {
            command.env_remove(name);
        }
        for who in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{who}_NAME"), "test")
                .env(format!("GIT_{who}_EMAIL"), "test@localhost");
        }
        command.env("GIT_CONFIG_GLOBAL", self.0.path(".git/none")).env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    #[track_caller]
    pub(super) fn git(&self, args: &str) -> &Self {
        let ran = run(self.command("git").args(args.split(' ')), b"");
        assert_eq!(ran.status, 0, "git {args}\n{}{}", ran.stdout, ran.stderr);
        self
    }

    pub(super) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.0.path(name).parent().unwrap()).unwrap();
        fs::write(self.0.path(name), bytes).unwrap();
        self
    }

    pub(super) fn edit(&self, escalated: &[&str], lessons: &[&str]) -> &Self {
        self.write("state/deps.yaml", record("loop_deps", escalated, lessons))
    }

    #[track_caller]
    pub(super) fn save(&self) -> &Self {
        self.git("add -A").git("commit -q --allow-empty -m run")
    }

    #[track_caller]
    pub(super) fn commit(&self, escalated: &[&str], lessons: &[&str]) -> &Self {
        self.edit(escalated, lessons).save()
    }

    /// The codes of `check ARGS`.
    #[track_caller]
    pub(super) fn check(&self, args: &str, status: i32) -> String {
        codes(&self.0.json(&format!("check {args}"), status))
    }

    #[track_caller]
    pub(super) fn passes(&self) -> &Self {
        assert_eq!(self.check("state --since start", 0), "");
        self
    }

    #[track_caller]
    pub(super) fn drops(&self) -> &Self {
        assert_eq!(self.check("state --since start", 1), "dropped_escalation");
        self
    }
}
