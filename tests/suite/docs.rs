//! Every `console` block in the README and the docs is run, and must print what it shows.

use std::fs;
use std::path::Path;

use crate::support::{Run, client_command};

#[test]
fn the_commands_in_the_docs_print_what_they_show() {
    // In a copy, since some commands draw charts.
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let copy = tempfile::tempdir().unwrap();
    fs::create_dir(copy.path().join("docs")).unwrap();
    let docs = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| Path::new("docs").join(entry.unwrap().file_name()));
    let files: Vec<_> = docs.chain(["README.md".into()]).collect();
    for file in &files {
        fs::copy(root.join(file), copy.path().join(file)).unwrap();
    }

    let mut commands = 0;
    for page in files.iter().filter(|file| file.extension().is_some_and(|ending| ending == "md")) {
        let text = fs::read_to_string(root.join(page)).unwrap();
        let blocks =
            text.split("```console").skip(1).map(|block| block.split_once("```").unwrap().0);
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (line, shown) = example.split_once('\n').unwrap_or((example, ""));
            let (input, command) = line
                .strip_prefix("echo ")
                .and_then(|rest| rest.split_once(" | "))
                .unwrap_or(("", line));
            let printed = match command
                .strip_prefix("reckon ")
                .or(command.strip_prefix("cargo run -q -- "))
            {
                Some(arguments) => {
                    Run::of(client_command(arguments).current_dir(&copy), input).answer()
                }
                None => {
                    fs::read_to_string(root.join(command.strip_prefix("cat ").unwrap())).unwrap()
                }
            };
            assert_eq!(printed.trim_end(), shown.trim_end(), "{}: {line}", page.display());
            commands += 1;
        }
    }
    assert!(commands >= 10);
    for file in &files {
        assert!(
            fs::read(root.join(file)).unwrap() == fs::read(copy.path().join(file)).unwrap(),
            "{file:?} is out of date"
        );
    }
}
