//! The macros that `core` and `alloc` lack.

#[macro_export]
macro_rules! print {
    ($($format:tt)*) => { $crate::io::__print(false, $crate::format_args!($($format)*), false) };
}

#[macro_export]
macro_rules! println {
    () => { $crate::println!("") };
    ($($format:tt)*) => { $crate::io::__print(false, $crate::format_args!($($format)*), true) };
}

#[macro_export]
macro_rules! eprint {
    ($($format:tt)*) => { $crate::io::__print(true, $crate::format_args!($($format)*), false) };
}

#[macro_export]
macro_rules! eprintln {
    () => { $crate::eprintln!("") };
    ($($format:tt)*) => { $crate::io::__print(true, $crate::format_args!($($format)*), true) };
}

#[macro_export]
macro_rules! dbg {
    () => { $crate::eprintln!("[{}]", $crate::panic::Location::caller()) };
    ($value:expr $(,)?) => {
        match $value {
            value => {
                let (place, text) = ($crate::panic::Location::caller(), $crate::stringify!($value));
                $crate::eprintln!("[{}] {} = {:#?}", place, text, &value);
                value
            }
        }
    };
    ($($value:expr),+ $(,)?) => { ($($crate::dbg!($value)),+) };
}

#[macro_export]
macro_rules! thread_local {
    ($($(#[$attribute:meta])* $visibility:vis static $name:ident: $type:ty = $value:expr);* $(;)?) => {$(
        $(#[$attribute])*
        $visibility static $name: $crate::thread::LocalKey<$type> =
            $crate::thread::LocalKey::__new(|| $value);
    )*};
}
