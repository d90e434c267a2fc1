"""Familiar uses of phis, addresses and memory, as `function_templates`."""

from typing import Final

from llconform.strategies.peepholes.templates import rows

PHIS: Final = rows("""
# Arms that are alike.
(last y (phi c (o=arith|shift|divide x A|y) (o x|z A|y)))
(phi c (o=cmp x A|y) (o x|z A|y))
(phi c (o=ext|trunc|neg|not|abs|freeze x) (o y))
(phi c (o=ext n) (any A (o m)))
(trunc (phi c (ext x) (phi d (ext y) (ext z))))
(phi c (zext n) (phi d (zext m) A))
(first|second (phi c (pair x y) (pair z|x A|y)))
(phi c (o=result|overflow (checked x y)) (o (checked z y)))
(last t=(checked x y) (pair (phi c (result t) (any (result t) x)) (overflow t)))
(pair (first t=(phi c (checked x y) (checked y z))) (second t))
(pair (result t=(checked x y)) (overflow t))
# What is done with the phi.
(arith|cmp|divide|extreme (phi c A|x B) C|y)
(arith|divide (phi c 0|1|-1|A x) (phi c y 0|1|-1|B))
(ext|trunc|freeze|neg|count (phi c A|x (any B (arith y C))))
(last t=(phi c x (arith y A)) (bit (trunc t) (trunc (lshr t H))))
(eqne (phi c (or x P) (any y A (select d P Q))) 0)
(sub y (phi c (neg x) (any A (sub z x))))
# What the way there tells.
(select (~ c) (phi c x|A y) z)
(last t=(phi c x y) (select (~ c) t|x z|A))
(lowbit (phi c 1|0 0|1))
(phi (cmp x A) (cmp (any x (add x C)) B) (cmp x B|y))
(phi (logic (cmp x A) d) (arith|divide|extreme x B) (select d x y))
(phi (any (not c) (eq A B) (land c (not d))) (use x) (use y))
(switch (any (add|sub|xor x A) (shl x S) (ext n) (select c x A) (and x M) (ucmp|scmp x y)) x|A|B)
(last t=(divide x (select c 0|y z|0)) (phi d (select c t y) (use t)))
(last (assume (any (cmp x A|y) (logic c d) (eq (and x A) B))) (any (cmp x B|y) (arith|shift x C)))
(last t=(arith|divide x y) (phi c (use t) z))
# Recurrences.
(last y (cmp|and (loop A|x (any (arith|shift r B|S|y) (select c r y))) 0|C))
(last y (loop x|A (arith (freeze r) y|B)))
(last y (arith (loop 0|1|-1 (arith r y)) x))
(ext|trunc (loop (trunc x) (arith r A)))
""")

VECTOR_PHIS: Final = rows("""
(last y (extract (loop x|K (arith r y|L))))
(last y (loop x (use (arith r (splat (extract r))))))
(last (loop x (arith r K)) (extract r))
(extract|shuffle|whole (phi (cmp e f) x|K (any L (insert y e))))
(lanes (phi (cmp e f) (whole x) (whole (arith y K))))
""")

ADDRESSES: Final = rows("""
(gep (gep p x|A|1) (any y B 2 (neg x) (sub y x)))
(gep p (any (add+nsw x y|A) (ext n) (shl|mul x 1|2) (sdiv|ashr+exact x 1|2) (select c 1 2)))
(gep p (any (sext (add+nsw n A)) (sub (ptrtoint q) (ptrtoint p)) (neg (ptrtoint p))))
(gep (any (select c p (gep p 1)) (select c table p) (inttoptr x) null) y|1)
(last p (gep (phi c (gep p x|1) (gep p|q y|2)) z|1))
(last p q (any (phi c (gep p x) (gep p|q x|y)) (select c (gep p x) (any p (gep p|q x|y)))))
(cmp (gep p x|1) (any p null (gep p|q x|y|2) (gep (gep p y) z|1)))
(cmp (any slot (gep slot x) (select c p null) (inttoptr x)) (any p null (inttoptr y) slot))
(cmp (ptrtoint (any p (gep p x))) (any (ptrtoint q|p) 0 A))
(sub (ptrtoint (gep (any p (gep p z)) x|1)) (ptrtoint (any p (gep p y|2))))
(sub (ptrtoint p) (ptrtoint (gep p x)))
(arith (ptrtoint (any (gep null x) (gep (inttoptr x) y) (ptrmask p -4|x))) A|y)
(ptrmask (any (ptrmask p -2|x) (gep p 1|4|x) slot) -4|-8|-1|y)
(last p q (inttoptr (phi c (ptrtoint p) (any (ptrtoint q) x))))
(last p (load (inttoptr (loop (ptrtoint p) (ptrtoint (gep (inttoptr r) 1))))))
(last p (loop (gep+inbounds p (and x 3)) t=(gep+inbounds r 1) (ult|ne t (gep+inbounds p 5))))
(last p (cmp (loop (gep+inbounds p 1) (gep+inbounds r 1)) (gep+inbounds p x|3)))
""")

ACCESSES: Final = rows("""
# Constant memory.
(cmp (any (load (at table x)) (and (load (at table (and x 3))) A)) B|0)
(load (at (memcpy slot table) (and x 3)))
(last table (memcpy slot table) (load (any (select c slot table) (phi c (at slot 1) slot|table))))
(last (memcpy|memmove p (at (memcpy slot table) 0|1)) x)
(reload (gep table 0|1|2))
# Forwarding, merging and removing.
(last (store p x|A) (any (load p) (reload p) (store p y) (store p (load p))))
(last (any (memset slot 0|x) (store slot x) (memcpy slot p)) (any (reload slot) (eqne slot p) x))
(last (memset p 0|A|x) (memcpy|memmove q p) (reload q))
(last p (phi c (store p x|A) (any y (store p y|B))))
(last (store p x) (phi c (store p y) z))
(last p q (phi c (load p) (load q|p)))
(load (select c p|null|slot q|table))
(store (select c p null) x)
(float (load p))
(store p (any (float x) (pair x y) (inttoptr x) (checked x y)))
(atomic p 0|-1|x|MAX|MIN)
(last (assume (ne p null)) (eqne (gep p x) null))
""")

VECTOR_ACCESSES: Final = rows("""
(masked.load|masked.gather p|table mask|c x|poison|K)
(masked.store|masked.scatter p mask|c (any x (splat e) (insert x e) (shuffle x y)))
(select c (masked.load p c x|0) y|0)
(last (masked.store p mask x) (masked.load p mask y))
(extract|shuffle (masked.load|masked.gather p mask x))
(store p (any (insert (load p) e) (relane x) (insert (insert poison e) f)))
(relane|extract (load p))
""")
