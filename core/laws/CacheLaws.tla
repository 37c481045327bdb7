---- MODULE CacheLaws ----
\* What the operators of TLCExt that remember a value must come to.

\* The second value must not be taken for the first.
\* @type: (a, a) => <<a, a, a>>;
ViaCache(one_c, other_c) == <<one_c, other_c, one_c>>

\* Two terms that have one key do not share a value.
\* @type: (a, a) => <<a, a>>;
ViaTwoCaches(one_c, other_c) == <<one_c, other_c>>

\* @type: a => a;
DefaultOfUnsetRegister(default_c) == default_c

\* The value before an update, and the value after it.
\* @type: (a, a) => <<a, <<a, a>>>>;
ViaUpdate(old_c, given_c) == <<old_c, <<old_c, given_c>>>>
====
