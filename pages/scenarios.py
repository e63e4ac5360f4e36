from arena_core.ui.scenarios import page

page.show()
