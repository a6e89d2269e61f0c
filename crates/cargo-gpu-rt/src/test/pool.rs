//! The harness's end of its worker processes. There is one, unless `--test-threads` asks for more.

use std::env;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::sync::{Arc, Mutex, MutexGuard, Once};

use anyhow::{Context, Result, bail};
use gpu_rt_host::{Captured, Output};

use super::worker::{Ending, Job, Reply, Request, STREAMS, Subject};

#[derive(Default)]
pub struct Pool {
    idle: Mutex<Vec<Worker>>,
}

impl Pool {
    /// Has a worker load the image.
    pub fn prepare(&self, subject: &Arc<Subject>) -> Result<()> {
        let worker = self.take(subject)?;
        self.idle().push(worker);
        Ok(())
    }

    pub fn run(&self, subject: &Arc<Subject>, job: Job, output: &mut dyn Output) -> Result<Ending> {
        let mut worker = self.take(subject)?;
        let Reply::Ended(ending) = worker.ask(&Request::Run(job), output)? else {
            bail!("the test worker is out of step");
        };
        if ending.device_usable {
            self.idle().push(worker);
        }
        Ok(ending)
    }

    pub fn print_stats(&self) -> Result<()> {
        for worker in self.idle().iter_mut() {
            if let Reply::Note(Some(stats)) =
                worker.ask(&Request::Stats, &mut Captured::default())?
            {
                eprintln!("{stats}");
            }
        }
        Ok(())
    }

    fn take(&self, subject: &Arc<Subject>) -> Result<Worker> {
        static FALLBACK: Once = Once::new();

        let idle = self.idle().pop();
        let mut worker = idle.map_or_else(Worker::start, Ok)?;
        if !worker.loaded.as_ref().is_some_and(|loaded| Arc::ptr_eq(loaded, subject)) {
            let load = Request::Load(Subject::clone(subject));
            if let Reply::Note(Some(note)) = worker.ask(&load, &mut Captured::default())? {
                FALLBACK.call_once(|| eprintln!("note: {note}"));
            }
            worker.loaded = Some(subject.clone());
        }
        Ok(worker)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().expect("nothing panics under it")
    }
}

struct Worker {
    process: Child,
    socket: BufReader<UnixStream>,
    loaded: Option<Arc<Subject>>,
}

impl Worker {
    /// The socket is its standard input, which leaves its other streams for a driver to write to.
    fn start() -> Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        let mut command = Command::new(env::current_exe()?);
        command.arg("test-worker").stdin(OwnedFd::from(theirs));
        let process = command.spawn().context("cannot start the test worker")?;
        Ok(Self { process, socket: BufReader::new(ours), loaded: None })
    }

    /// Passes on what is printed before the answer.
    fn ask(&mut self, request: &Request, output: &mut dyn Output) -> Result<Reply> {
        let mut line = serde_json::to_string(request)? + "\n";
        // If the worker has gone, the read below tells how.
        let _ = self.socket.get_mut().write_all(line.as_bytes());
        loop {
            line.clear();
            if self.socket.read_line(&mut line).is_err() || !line.ends_with('\n') {
                bail!("the test worker ended early ({})", self.process.wait()?);
            }
            match serde_json::from_str(&line)? {
                Reply::Print(stream, text) => output.print(STREAMS[stream], text.as_bytes()),
                Reply::Error(message) => bail!(message),
                answer => return Ok(answer),
            }
            output.flush()?;
        }
    }
}

impl Drop for Worker {
    /// A worker ends when its socket closes. The next must not find the GPU still held.
    fn drop(&mut self) {
        let _ = self.socket.get_ref().shutdown(std::net::Shutdown::Both);
        let _ = self.process.wait();
    }
}
