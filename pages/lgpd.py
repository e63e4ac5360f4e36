from arena_core.ui import lgpd

lgpd.show()
