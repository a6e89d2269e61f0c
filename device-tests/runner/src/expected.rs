//! The `.expected` format, which the suite's README describes.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

/// One run of an image, and what it must give.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    /// For `exec`, after the image.
    pub options: Vec<String>,
    /// The words of its `[only]` line.
    pub only: Vec<String>,
    stdout: Vec<Group>,
    stderr: Vec<Group>,
    ends_in_mid_line: bool,
    status: i32,
}

/// Lines that may come in any order among themselves.
type Group = Vec<Pattern>;

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Pattern {
    Line(String),
    Each(std::ops::Range<u64>, String),
}

/// `options` and `any_order` come from the case's source.
pub fn parse_runs(text: &str, options: &[String], any_order: bool) -> Result<Vec<Run>> {
    let fresh = || (Run { options: options.into(), ..Run::default() }, any_order, [true; 2]);
    let (mut runs, (mut run, mut unordered, mut group_is_new)) = (Vec::new(), fresh());
    let mut open = false;
    for line in text.lines() {
        if line.is_empty() && !open && !runs.is_empty() {
            continue;
        }
        open = true;
        let words = |name| {
            directive(line, name).map(|(words, _)| shlex::split(words).context("a quote is open"))
        };
        if let Some(options) = words("run") {
            run.options = options?;
        } else if let Some(only) = words("only") {
            run.only = only?;
        } else if ["[any order]", "[in order]"].contains(&line) {
            (unordered, group_is_new) = (line == "[any order]", [true; 2]);
        } else if line == "[no newline]" {
            run.ends_in_mid_line = true;
        } else if let Some((status, _)) = directive(line, "status") {
            runs.push(Run { status: status.parse()?, ..run });
            ((run, unordered, group_is_new), open) = (fresh(), false);
        } else {
            let (groups, is_new, line) = match directive(line, "err") {
                Some((_, line)) => (&mut run.stderr, &mut group_is_new[1], line),
                None => (&mut run.stdout, &mut group_is_new[0], line),
            };
            let pattern = Pattern::parse(line)?;
            match groups.last_mut() {
                _ if !unordered => {
                    groups.extend(pattern.lines().into_iter().map(|line| vec![Pattern::Line(line)]))
                }
                Some(group) if !*is_new => group.push(pattern),
                _ => groups.push(vec![pattern]),
            }
            *is_new = false;
        }
    }
    ensure!(!open && !runs.is_empty(), "the last line must be `[status N]`");
    Ok(runs)
}

/// What stands in `[NAME ...]`, and after it.
fn directive<'a>(line: &'a str, name: &str) -> Option<(&'a str, &'a str)> {
    let (inside, after) = line.strip_prefix('[')?.strip_prefix(name)?.split_once(']')?;
    (inside.is_empty() || inside.starts_with(' '))
        .then(|| (inside.trim(), after.strip_prefix(' ').unwrap_or(after)))
}

impl Pattern {
    fn parse(line: &str) -> Result<Self> {
        let Some((range, line)) = directive(line, "for") else {
            return Ok(Self::Line(line.into()));
        };
        let (start, end) = range.split_once("..").context("write `[for START..END]`")?;
        Ok(Self::Each(start.parse()?..end.parse()?, line.into()))
    }

    fn lines(&self) -> Vec<String> {
        match self {
            Self::Line(line) => vec![line.clone()],
            Self::Each(range, line) => {
                range.clone().map(|number| line.replace("{}", &number.to_string())).collect()
            }
        }
    }
}

impl Run {
    /// Names the first difference.
    pub fn compare(&self, stdout: &str, stderr: &str, status: i32) -> Result<()> {
        let end = if self.ends_in_mid_line { "\n" } else { "" };
        compare(&self.stdout, &[stdout, end].concat()).context("on standard output")?;
        if !self.stderr.is_empty() || self.status == 0 {
            compare(&self.stderr, stderr).context("on standard error")?;
        }
        ensure!(status == self.status, "the status is {status}, not {}", self.status);
        Ok(())
    }
}

fn compare(groups: &[Group], text: &str) -> Result<()> {
    ensure!(text.is_empty() || text.ends_with('\n'), "the last line has no newline");
    let mut lines = text.split_terminator('\n');
    for group in groups {
        let mut wanted = Vec::from_iter(group.iter().flat_map(Pattern::lines));
        let mut found = Vec::from_iter(lines.by_ref().take(wanted.len()));
        wanted.sort_unstable();
        found.sort_unstable();
        for (index, wanted) in wanted.iter().enumerate() {
            let found = found.get(index).with_context(|| format!("{wanted:?} is missing"))?;
            ensure!(matches(wanted, found), "expected {wanted:?}, found {found:?}");
        }
    }
    if let Some(extra) = lines.next() {
        bail!("{extra:?} was not expected");
    }
    Ok(())
}

fn matches(pattern: &str, line: &str) -> bool {
    let Some((start, rest)) = pattern.split_once("{*}") else { return pattern == line };
    let tail = line.strip_prefix(start);
    tail.is_some_and(|tail| {
        (0..=tail.len()).filter_map(|skipped| tail.get(skipped..)).any(|tail| matches(rest, tail))
    })
}

#[cfg(test)]
mod tests {
    use super::parse_runs;

    #[test]
    fn only_the_stated_freedom_is_allowed() {
        let text =
            "first\n[any order]\n[for 0..2] n {}\n[in order]\nlast\n[err] at {*}!\n[status 3]\n";
        let run = &parse_runs(text, &[], false).unwrap()[0];
        run.compare("first\nn 1\nn 0\nlast\n", "at 7!\n", 3).unwrap();
        for (stdout, stderr, status) in [
            ("n 1\nfirst\nn 0\nlast\n", "at 7!\n", 3),
            ("first\nn 1\nn 1\nlast\n", "at 7!\n", 3),
            ("first\nn 1\nn 0\n", "at 7!\n", 3),
            ("first\nn 1\nn 0\nlast", "at 7!\n", 3),
            ("first\nn 1\nn 0\nlast\nmore\n", "at 7!\n", 3),
            ("first\nn 1\nn 0\nlast\n", "at 7\n", 3),
            ("first\nn 1\nn 0\nlast\n", "at 7!\n", 0),
        ] {
            assert!(run.compare(stdout, stderr, status).is_err(), "{stdout:?} {stderr:?} {status}");
        }
    }
}
