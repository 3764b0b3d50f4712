"""Starting and tidying rule files, for `new`, `fmt` and the page's editor."""
