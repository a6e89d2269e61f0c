//! These pass with the real `std` too.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::io::{ErrorKind, Read, Write};
use std::sync::{Arc, LazyLock, Mutex, Once, OnceLock};

#[test]
fn collections() {
    let squares: HashMap<_, _> = (0..100).map(|number| (number, number * number)).collect();
    assert_eq!((squares[&9], squares.len()), (81, 100));
    assert_eq!(HashSet::from([1, 2, 1]).len(), 2);
    assert_eq!(format!("{:?}", BTreeMap::from([(2, 'b'), (1, 'a')])), "{1: 'a', 2: 'b'}");
    let hash = |text: &str| {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        hasher.finish()
    };
    assert!(hash("a") == hash("a") && hash("a") != hash("b"));
}

#[test]
fn floats() {
    macro_rules! check {
        ($float:ty, $($value:literal.$method:ident($($other:literal),*) = $expected:literal)*) => {$(
            let found = black_box::<$float>($value).$method($($other),*);
            assert!((found - $expected).abs() < 1e-4, "{} gave {found}", stringify!($method));
        )*};
        ($($float:ty),*) => {$(
            check!($float,
                2.5.floor() = 2.0  2.5.ceil() = 3.0  2.5.round() = 3.0  2.5.round_ties_even() = 2.0
                2.5.trunc() = 2.0  2.5.fract() = 0.5  6.25.sqrt() = 2.5  27.0.cbrt() = 3.0
                2.0.mul_add(3.0, 4.0) = 10.0  7.0.div_euclid(2.0) = 3.0  7.0.rem_euclid(2.0) = 1.0
                0.5.sin() = 0.47943  0.5.cos() = 0.87758  0.5.tan() = 0.5463  0.5.asin() = 0.52359
                0.5.acos() = 1.04719  0.5.atan() = 0.46365  1.0.atan2(2.0) = 0.46365
                0.5.sinh() = 0.5211  0.5.cosh() = 1.12763  0.5.tanh() = 0.46212
                0.5.exp() = 1.64872  3.0.exp2() = 8.0  0.5.exp_m1() = 0.64872  3.0.ln() = 1.09861
                2.0.ln_1p() = 1.09861  8.0.log2() = 3.0  100.0.log10() = 2.0  9.0.log(3.0) = 2.0
                4.0.powf(1.5) = 8.0  2.0.powi(-2) = 0.25  3.0.hypot(4.0) = 5.0
            );
        )*};
    }
    check!(f32, f64);
}

#[test]
fn input_and_output() -> std::io::Result<()> {
    let (mut text, mut start) = (Vec::new(), [0; 3]);
    write!(text, "{}-{}", 12, 34)?;
    let mut rest = &text[..];
    rest.read_exact(&mut start)?;
    assert_eq!((&start, rest), (b"12-", &b"34"[..]));
    assert_eq!(rest.read_exact(&mut start).unwrap_err().kind(), ErrorKind::UnexpectedEof);
    assert_eq!((&mut start[..]).write_all(&text).unwrap_err().kind(), ErrorKind::WriteZero);
    Ok(())
}

#[test]
fn statics() {
    static LIST: Mutex<Vec<u8>> = Mutex::new(Vec::new());
    static NAME: LazyLock<Arc<str>> = LazyLock::new(|| "name".into());
    static NUMBER: OnceLock<u8> = OnceLock::new();
    static ONCE: Once = Once::new();
    thread_local!(static COUNT: Cell<u8> = const { Cell::new(0) });
    for round in 1..3 {
        LIST.lock().unwrap().push(*NUMBER.get_or_init(|| round));
        ONCE.call_once(|| COUNT.set(COUNT.get() + 1));
    }
    assert_eq!((&LIST.lock().unwrap()[..], COUNT.get(), &**NAME), (&[1, 1][..], 1, "name"));
}

#[test]
fn channels() {
    let (sender, receiver) = std::sync::mpsc::channel();
    (1..3).for_each(|number| sender.clone().send(number).unwrap());
    drop(sender);
    assert_eq!([(); 3].map(|()| receiver.recv().ok()), [Some(1), Some(2), None]);
    let (sender, _) = std::sync::mpsc::channel();
    assert_eq!(sender.send(3).unwrap_err().0, 3);
}

#[test]
fn surroundings() -> Result<(), Box<dyn std::error::Error>> {
    assert!(std::env::var("PATH")?.contains('/') && std::env::var("NO SUCH NAME").is_err());
    assert_ne!(std::env::args().count(), 0);
    assert_eq!(std::panic::catch_unwind(|| dbg!(1 + 1)).ok(), Some(2));
    Ok(())
}
