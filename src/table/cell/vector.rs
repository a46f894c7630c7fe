//! A vector printed into a cell, as Python, NumPy, PyTorch, PostgreSQL and JSON print one.

/// What a cell holds, if it is a list of numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PrintedList {
    Complete,
    /// NumPy left out the middle of a long array, and printed `...` in its place.
    Shortened,
}

/// Puts the numbers of a trimmed cell such as `[0.5, 2]` or `[0.5 2. ]` in `elements`. `None` if it is anything else.
pub fn read(cell: &str, elements: &mut Vec<f32>) -> Option<PrintedList> {
    elements.clear();
    let mut printed = PrintedList::Complete;
    let mut rest = inside_brackets(cell)?.as_bytes();
    loop {
        let separators = rest.iter().take_while(|&&byte| byte == b',' || byte.is_ascii_whitespace()).count();
        if separators == 0 && !rest.is_empty() && !elements.is_empty() {
            return None;
        }
        rest = &rest[separators..];
        if rest.is_empty() {
            return Some(printed);
        }
        if let Ok((element, length)) = fast_float2::parse_partial(rest) {
            elements.push(element);
            rest = &rest[length..];
        } else if let Some(after) = rest.strip_prefix(b"...") {
            printed = PrintedList::Shortened;
            rest = after;
        } else if let Some(after) = rest.strip_prefix(b"null").or(rest.strip_prefix(b"None")) {
            elements.push(f32::NAN);
            rest = after;
        } else {
            // NumPy 2 prints each element of a list as `np.float32(0.5)`.
            let call = rest.strip_prefix(b"np.")?;
            let (open, close) = (memchr::memchr(b'(', call)?, memchr::memchr(b')', call)?);
            elements.push(fast_float2::parse(call.get(open + 1..close)?).ok()?);
            rest = &call[close + 1..];
        }
    }
}

/// `1, 2` from `[1, 2]`, `(1, 2)`, `[[1, 2]]` or `array([1, 2], dtype=float32)`.
fn inside_brackets(cell: &str) -> Option<&str> {
    let list = match cell.strip_prefix("array(").or(cell.strip_prefix("tensor(")) {
        Some(call) => &call[..=call.rfind(']')?],
        None => cell,
    };
    let between = |open, close| list.strip_prefix(open)?.strip_suffix(close);
    // `(1,200)` is an accountant's negative number, and Python puts a blank after each comma.
    between("[[", "]]")
        .or(between("[", "]"))
        .or(between("{", "}"))
        .or(between("(", ")").filter(|inside| inside.contains(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vector_is_read_however_it_was_printed() {
        let mut elements = Vec::new();
        for cell in [
            "[0.5,-2,3e2]",
            "[ 5.0e-01 -2.\n  3.0e+02]",
            "(0.5, -2, 300)",
            "[[0.5 -2 300]]",
            "array([0.5, -2., 300.], dtype=float32)",
            "tensor([0.5, -2., 300.], device='cuda:0')",
            "[np.float32(0.5), np.float64(-2.0), np.int64(300)]",
        ] {
            assert_eq!(read(cell, &mut elements), Some(PrintedList::Complete), "{cell}");
            assert_eq!(elements, [0.5, -2.0, 300.0], "{cell}");
        }
        assert_eq!(read("[0.1 0.2 ... 0.9]", &mut elements), Some(PrintedList::Shortened));
    }

    #[test]
    fn lookalikes_are_not_vectors() {
        for cell in
            ["[10-20]", "(0, 10]", "(1,200)", "['a', 'b']", "[[1, 2], [3, 4]]", "[1.2.3]", "1, 2", "["]
        {
            assert_eq!(read(cell, &mut Vec::new()), None, "{cell}");
        }
    }
}
