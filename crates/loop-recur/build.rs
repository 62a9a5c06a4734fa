//! Packs the zone data for the feature `packed-zones`, and otherwise does nothing.
//! `src/zone/packed.rs` describes the format, and reads it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "packed-zones")]
    pack::write().expect("OUT_DIR is writable");
}

#[cfg(feature = "packed-zones")]
#[path = "src/zone/tzdb.rs"]
#[allow(dead_code, reason = "the version is not packed")]
mod tzdb;

#[cfg(feature = "packed-zones")]
mod pack {
    use std::collections::HashMap;
    use std::path::PathBuf;
    use std::{env, fs, io};

    use crate::tzdb;

    const DAY: i64 = 86_400;
    /// The start of 2602, which is past the end of a zone's table.
    const END: i64 = 19_943_971_200;

    type Step = [i64; 3];

    pub(crate) fn write() -> io::Result<()> {
        let (mut names, mut starts) = (String::new(), Vec::new());
        // The position 0 stands for the end of a zone, so no step may be there.
        let mut steps = Steps { bytes: vec![0], known: HashMap::new() };
        for name in tzdb::names() {
            let Some((first, changes)) = tzdb::changes(name, END) else { continue };
            names += &format!("{name}\n");
            starts.push(steps.add(&differences(first, &changes)));
        }
        let directory = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
        fs::write(directory.join("zone-names"), names)?;
        fs::write(directory.join("zone-starts"), format!("{starts:?}"))?;
        fs::write(directory.join("zone-steps"), steps.bytes)
    }

    fn differences(first: i32, changes: &[(i64, i32)]) -> Vec<Step> {
        let (mut day, mut offset) = (0, i64::from(first));
        let mut steps = vec![[0, 0, offset]];
        for &(at, next) in changes {
            let (wall, next) = (at + offset, i64::from(next));
            steps.push([wall.div_euclid(DAY) - day, wall.rem_euclid(DAY), next - offset]);
            (day, offset) = (wall.div_euclid(DAY), next);
        }
        steps
    }

    struct Steps {
        bytes: Vec<u8>,
        /// The position of each step written so far. The key is the step and the position of its
        /// successor.
        known: HashMap<(Step, usize), usize>,
    }

    impl Steps {
        /// Writes a zone's steps, and returns the position of the first. If an earlier zone ends
        /// with the same steps, we write a link to them instead.
        fn add(&mut self, mut steps: &[Step]) -> usize {
            let mut next = 0;
            while let Some((last, earlier)) = steps.split_last()
                && let Some(&position) = self.known.get(&(*last, next))
            {
                (steps, next) = (earlier, position);
            }
            let mut positions = Vec::new();
            for &[days, time, jump] in steps {
                positions.push(self.bytes.len());
                self.number(1 + seconds(jump));
                self.number(seconds(time));
                self.number(signed(days));
            }
            if !steps.is_empty() {
                self.number(0);
                self.number(next as u64);
            }
            for (&step, position) in steps.iter().zip(positions).rev() {
                self.known.insert((step, next), position);
                next = position;
            }
            next
        }

        fn number(&mut self, mut number: u64) {
            while number >= 0x80 {
                self.bytes.push(number.to_le_bytes()[0] | 0x80);
                number >>= 7;
            }
            self.bytes.push(number.to_le_bytes()[0]);
        }
    }

    fn seconds(seconds: i64) -> u64 {
        if seconds % 1800 == 0 { signed(seconds / 1800) * 2 } else { signed(seconds) * 2 + 1 }
    }

    fn signed(number: i64) -> u64 {
        number.unsigned_abs() * 2 + u64::from(number < 0)
    }
}
