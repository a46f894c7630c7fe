//! What a column's name says of the whole numbers in it.

/// Things whose "number" names one of them, and is not an amount.
const NUMBERED: [&str; 19] = [
    "account", "case", "client", "code", "customer", "employee", "hospital", "invoice", "item", "member",
    "order", "patient", "phone", "product", "record", "row", "sample", "serial", "user",
];
const CODE_WORDS: [&str; 11] =
    ["id", "uid", "key", "code", "cd", "zip", "zipcode", "postcode", "postalcode", "sku", "fips"];
const TIME_WORDS: [&str; 10] =
    ["time", "timestamp", "ts", "date", "datetime", "epoch", "unixtime", "created", "updated", "at"];

/// The words of `seller_id`, `Seller ID` or `sellerId`, in lower case.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut follows_lower_case) = (String::new(), false);
    for c in name.chars() {
        if !c.is_alphanumeric() || (follows_lower_case && c.is_uppercase()) {
            spaced.push(' ');
        }
        if c.is_alphanumeric() {
            spaced.extend(c.to_lowercase());
        }
        follows_lower_case = c.is_lowercase();
    }
    spaced.split_whitespace().map(String::from).collect()
}

/// Whether the name is one of [`NUMBERED`] and then one of `endings`, however it is spaced.
fn numbers_a_thing(words: &[String], endings: &[&str]) -> bool {
    let joined = words.concat();
    let mut stems = endings.iter().filter_map(|ending| joined.strip_suffix(ending));
    stems.any(|stem| NUMBERED.iter().any(|thing| stem.ends_with(thing)))
}

/// Whole numbers under this name stand for things, and have no order.
pub fn is_named_like_a_code(name: &str) -> bool {
    let words = words(name);
    words.first().is_some_and(|word| word == "id")
        || words.last().is_some_and(|word| CODE_WORDS.contains(&word.as_str()))
        || numbers_a_thing(&words, &["id", "code"])
}

/// Whole numbers under this name, if they all differ, only tell the rows apart.
pub fn is_named_like_an_identifier(name: &str) -> bool {
    let words = words(name);
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        // "NO" is a gas, and "price index" a measurement.
        ["no"] => name != "NO",
        ["nr" | "index" | "rownames"] | ["row" | "unnamed", ..] | [.., "idx"] => true,
        _ => {
            is_named_like_a_code(name)
                || name.ends_with("ID")
                || numbers_a_thing(&words, &["number", "num", "nbr", "no", "nr"])
        }
    }
}

pub fn is_named_like_a_time(name: &str) -> bool {
    words(name).iter().any(|word| TIME_WORDS.contains(&word.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_identifiers_are_told_from_names_of_measurements() {
        for name in
            ["id", "PassengerId", "customerID", "CLIENTNUM", "Unnamed: 0", "Sample code number", "row.names"]
        {
            assert!(is_named_like_an_identifier(name), "{name}");
        }
        for name in ["paid", "no_of_rooms", "price index", "lipid", "NO", "platelet_number"] {
            assert!(!is_named_like_an_identifier(name), "{name}");
        }
    }

    #[test]
    fn names_of_codes_are_told_from_names_of_counts() {
        for name in ["seller_id", "userId", "ZIP", "Postal Code", "CUSTOMERID", "id_store"] {
            assert!(is_named_like_a_code(name), "{name}");
        }
        for name in ["row_count", "order_number", "PAID", "code_lines", "turkey"] {
            assert!(!is_named_like_a_code(name), "{name}");
        }
    }
}
