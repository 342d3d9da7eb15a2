web: baton web
worker: baton worker
