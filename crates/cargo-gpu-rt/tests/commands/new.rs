//! `new`. `cargo xtask install-check` runs and tests what it makes.

use std::fs;

use crate::project::*;
use crate::support::*;

#[test]
fn the_name_comes_from_the_folder_and_hidden_files_stay() {
    let folder = folder_with(&[("größe (2)/.gitignore", "mine")]);
    let project = folder.path().join("größe (2)");
    run(&mut tool(&project, "new .")).expect(0, &["Created `größe-2`"]);
    assert_eq!(fs::read_to_string(project.join(".gitignore")).unwrap(), "mine");

    let metadata = cargo_metadata::MetadataCommand::new().current_dir(&project).no_deps().exec();
    let [package] = &metadata.unwrap().packages[..] else { panic!("the runtime is no member") };
    assert_eq!(*package.name, "größe-2");
    let runtime = package.dependencies[0].path.as_ref().unwrap();
    assert!(runtime.starts_with(&project) && runtime.join("src/lib.rs").exists());
}

#[test]
fn nothing_is_written_after_a_refusal() {
    let folder = folder_with(&[("used/notes.txt", "")]);
    run(&mut tool(&folder, "new used")).expect(125, &["already holds `notes.txt`"]);
    run(&mut tool(&folder, "new used/notes.txt")).expect(125, &["cannot create used/notes.txt"]);
    for words in ["new 3d", "new gpu-rt", "new test", "new fine --name a\"b"] {
        run(&mut tool(&folder, words)).expect(125, &["give another with `--name`"]);
    }
    let count = |path: &str| fs::read_dir(folder.path().join(path)).unwrap().count();
    assert_eq!([count(""), count("used")], [1, 1]);
    run(&mut tool(&folder, "new 3d --name solid")).expect(0, &["Created `solid` in 3d"]);
}
