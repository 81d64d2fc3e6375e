# ALIAS: this whole file
from transformer.lru import LRUCache

Recent = LRUCache
