use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::SystemTime;

use loop_store::LoopFilter;

use super::*;

/// Every version has the same size, and one title throughout.
fn version(number: usize) -> String {
    let loops = ["loop_a", "loop_b", "loop_c"]
        .map(|id| series(id, json!({"title": format!("{number:04}")})));
    json!({"vaults": {"default": {"task_loops": loops}}}).to_string()
}

fn titles(store: &Store) -> String {
    let view = store.view("default", Scopes::default()).unwrap();
    column(view.list_task_loops(&LoopFilter::default()).unwrap(), "loops", "title")
}

fn replace(path: &Path, text: &str) {
    let new = path.with_extension("new");
    fs::write(&new, text).unwrap();
    fs::File::options()
        .write(true)
        .open(&new)
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    fs::rename(new, path).unwrap();
}

#[test]
fn a_replacement_of_the_same_size_and_time_is_seen() {
    let (_folder, path, store) = on_disk(version(0));
    for number in (1..200).step_by(2) {
        // After two replacements, a file system would like to use the first inode again.
        replace(&path, &version(number));
        replace(&path, &version(number + 1));
        assert!(titles(&store).starts_with(&format!("{:04}", number + 1)));
    }
}

#[test]
fn a_write_in_place_a_removal_and_a_mended_file_are_seen() {
    let (_folder, path, store) = on_disk("{");
    assert!(store.view("default", Scopes::default()).is_err());
    for number in 0..50 {
        fs::write(&path, version(number)).unwrap();
        assert!(titles(&store).starts_with(&format!("{number:04}")));
    }
    fs::remove_file(&path).unwrap();
    assert_eq!(titles(&store), "");
    fs::write(&path, version(7)).unwrap();
    assert_eq!(titles(&store), "0007 0007 0007");
}

#[test]
fn readers_on_many_threads_each_see_one_whole_version_and_never_an_older_one() {
    let (_folder, path, store) = on_disk(version(0));
    let writing = AtomicBool::new(true);
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| {
                let mut last = String::new();
                while writing.load(Relaxed) {
                    let seen = titles(&store);
                    assert_eq!(seen, [&seen[..4]; 3].join(" "));
                    assert!(seen >= last);
                    last = seen;
                }
            });
        }
        (1..=200).for_each(|number| replace(&path, &version(number)));
        writing.store(false, Relaxed);
    });
    assert_eq!(titles(&store), "0200 0200 0200");
}

#[test]
fn a_read_never_mixes_two_versions_that_were_written_in_place() {
    use std::io::{Seek, Write};

    let padded = |number| version(number).replace("},{", &format!("}},{}{{", " ".repeat(1 << 20)));
    let (folder, path, _) = on_disk(padded(0));
    let texts = [padded(1), padded(2)];
    let reading = AtomicBool::new(true);
    let seen = std::thread::scope(|threads| {
        threads.spawn(|| {
            let mut file = fs::File::options().write(true).open(&path).unwrap();
            for text in texts.iter().cycle().take_while(|_| reading.load(Relaxed)) {
                file.rewind().and_then(|()| file.write_all(text.as_bytes())).unwrap();
                std::thread::sleep(std::time::Duration::from_millis(60));
            }
        });
        let read = |_| Store::open(&folder).and_then(|store| store.to_bytes());
        let seen: Vec<_> = (0..20).map(read).collect();
        reading.store(false, Relaxed);
        seen
    });
    for bytes in seen {
        let text = String::from_utf8(bytes.unwrap()).unwrap();
        assert!(text == padded(0) || texts.contains(&text));
    }
}
