//! Tool calls that leaked into a reply as markup.
