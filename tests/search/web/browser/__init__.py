"""The pages in real, headless browsers. As a package, so that its tests share one."""
