from arena_core.ui import settings

settings.show()
