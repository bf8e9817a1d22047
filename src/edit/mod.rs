//! Anchors an edit whose old text drifted from the file.
