//! Prints `table.txt` afresh: `cargo run -p bccd-rules --example table > rules/table.txt`.

fn main() {
    print!("{}", bccd_rules::audit::table_text());
}
