//! DeepSeek's and Zhihu's web tools.

use crate::settings::Setting;

/// The web tools' settings in Pi.
pub fn settings() -> impl Iterator<Item = &'static Setting> {
    [].iter()
}
