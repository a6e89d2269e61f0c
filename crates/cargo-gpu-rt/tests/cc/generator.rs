//! Random programs of several files, which print each step of their startup and finish.

use std::fmt::Write;

use fastrand::Rng;

const HEADER: &str = r#"#include "case.h"
#ifdef __cplusplus
extern "C" {
#endif
extern char handles[2];
static inline void show(void *id) { say("argument", (unsigned long)id); }
"#;

/// An object runs one step when it is built, and another when it is destroyed.
const OBJECT: &str = r#"#ifdef __cplusplus
}
struct Object {
  void (*last)();
  Object(void (*first)(), void (*last)()) : last(last) { first(); }
  ~Object() { last(); }
};
#endif
"#;

const PRIORITIES: [u32; 5] = [101, 200, 201, 1000, 65534];

pub struct File {
    pub name: String,
    pub text: String,
    /// On Linux, such a file's plain entries share a section, and each inline variable has its own.
    /// So they would not run in definition order there, if a plain one came first.
    has_inline_variables: bool,
}

pub struct Generator {
    random: Rng,
    pub files: Vec<File>,
    header: String,
    steps: usize,
    /// The steps that others have called for, and whose bodies are still to write.
    pending: Vec<(usize, u32)>,
    locals: Vec<usize>,
    inline_variables: Vec<String>,
    /// How many of a hundred steps end the program.
    endings: u32,
}

impl Generator {
    /// The first file is `shared.h`, and the rest are in link order.
    pub fn program(seed: u64) -> Vec<File> {
        let mut random = Rng::with_seed(seed);
        let count = random.usize(2..=4);
        let files = Vec::from_iter((0..count).map(|index| {
            let is_cpp = index == count - 1 || random.bool();
            let name = format!("file{index}.{}", if is_cpp { "cpp" } else { "c" });
            File {
                name,
                text: "#include \"shared.h\"\n".into(),
                has_inline_variables: is_cpp && random.bool(),
            }
        }));
        let endings = [0, 2, 10, 30][random.usize(..4)];
        let (header, pending, locals, inline_variables) = (HEADER.into(), vec![], vec![], vec![]);
        let mut this =
            Self { random, files, header, steps: 0, pending, locals, inline_variables, endings };
        this.random.shuffle(&mut this.files);
        for _ in 0..this.random.usize(..25) {
            this.add_entry();
        }
        let (step, status) = (this.step(0), this.status());
        this.add_anywhere(format!(
            "char handles[2];\nint main(void) {{ {step}(); say(\"status\", {status}); return {status}; }}"
        ));
        while let Some((id, depth)) = this.pending.pop() {
            this.write_step(id, depth);
        }
        let header = File {
            name: "shared.h".into(),
            text: this.header + OBJECT,
            has_inline_variables: false,
        };
        [header].into_iter().chain(this.files).collect()
    }

    fn step(&mut self, depth: u32) -> String {
        self.steps += 1;
        self.pending.push((self.steps, depth));
        writeln!(self.header, "void step_{}(void);", self.steps).unwrap();
        format!("step_{}", self.steps)
    }

    fn status(&mut self) -> u32 {
        [0, 0, 1, 2, 77, 256][self.random.usize(..6)]
    }

    fn add_anywhere(&mut self, code: String) {
        let index = self.random.usize(..self.files.len());
        writeln!(self.files[index].text, "{code}").unwrap();
    }

    fn add_entry(&mut self) {
        let index = self.random.usize(..self.files.len());
        let (is_cpp, has_inline) =
            (self.files[index].name.ends_with(".cpp"), self.files[index].has_inline_variables);
        let kind = self.random.u32(..if is_cpp { 10 } else { 5 });
        let must_have_priority = has_inline && [0, 2].contains(&kind);
        let priority =
            (self.random.bool() || must_have_priority).then(|| PRIORITIES[self.random.usize(..5)]);
        let number = |before: &str, after: &str| {
            priority.map(|number| format!("{before}{number}{after}")).unwrap_or_default()
        };
        let (step, name) = (self.step(0), format!("entry_{}", self.steps));
        let function = |attribute: &str| {
            format!(
                "__attribute__(({attribute}{})) static void {name}(void) {{ {step}(); }}",
                number("(", ")")
            )
        };
        let in_section = |section: String| {
            format!(
                "__attribute__((used, section(\"{section}\"))) static void (*{name})(void) = {step};"
            )
        };
        let code = match kind {
            0 => function("constructor"),
            1 => function("destructor"),
            2 => in_section(format!(".init_array{}", number(".", ""))),
            3 => in_section(format!(".fini_array{}", number(".", ""))),
            4 => in_section(".preinit_array".into()),
            5 => format!(
                "Object {name}[2] = {{{{{step}, {}}}, {{{}, {}}}}};",
                self.step(0),
                self.step(0),
                self.step(0)
            ),
            6 | 7 if has_inline => self.inline_variable(index, &name, &step),
            _ => format!(
                "static Object {name} {}({step}, {});",
                number("__attribute__((init_priority(", "))) "),
                self.step(0)
            ),
        };
        writeln!(self.files[index].text, "{code}").unwrap();
    }

    /// A new one, or one that another file has too.
    fn inline_variable(&mut self, file: usize, name: &str, step: &str) -> String {
        let known =
            self.inline_variables.iter().find(|code| !self.files[file].text.contains(*code));
        known.cloned().unwrap_or_else(|| {
            let code = format!("inline Object {name}({step}, {});", self.step(0));
            self.inline_variables.push(code.clone());
            code
        })
    }

    /// `step_N` prints N, and then does some random things.
    fn write_step(&mut self, id: usize, depth: u32) {
        let mut body = format!("say(\"step\", {id});");
        for _ in 0..self.random.u32(..=3 - depth) / 2 + u32::from(depth == 0 && self.random.bool())
        {
            let handle = self.random.usize(..2);
            body += &match self.random.u32(..10) {
                0..3 => format!(" atexit({});", self.step(depth + 1)),
                3 => format!(" at_quick_exit({});", self.step(depth + 1)),
                4 | 5 => format!(" __cxa_atexit(show, (void *){id}, &handles[{handle}]);"),
                6 => format!(" __cxa_finalize(&handles[{handle}]);"),
                _ => format!(" local_{}();", self.local(depth + 1)),
            };
        }
        if self.random.u32(..100) < self.endings {
            let (status, way) = (self.status(), self.random.u32(..16));
            body += &match way {
                0 => " abort();".into(),
                _ => format!(
                    " say(\"status\", {status}); {}({status});",
                    ["", "_Exit", "quick_exit", "quick_exit"].get(way as usize).unwrap_or(&"exit")
                ),
            };
        }
        self.add_anywhere(format!("void step_{id}(void) {{ {body} }}"));
    }

    /// A function with a local static. To enter one that is being built is undefined, so it does not.
    fn local(&mut self, depth: u32) -> usize {
        if !self.locals.is_empty() && self.random.bool() {
            return self.locals[self.random.usize(..self.locals.len())];
        }
        let (first, last, id) = (self.step(depth), self.step(depth), self.steps);
        writeln!(self.header, "void local_{id}(void);").unwrap();
        let cpp = Vec::from_iter(self.files.iter_mut().filter(|file| file.name.ends_with(".cpp")));
        let code = format!(
            "static bool busy; if (busy) return; busy = true; static Object local({first}, {last}); busy = false;"
        );
        writeln!(self.random.choice(cpp).unwrap().text, "void local_{id}() {{ {code} }}").unwrap();
        self.locals.push(id);
        id
    }
}
