---- MODULE CacheLaws ----
\* Calls the operators of TLCExt that remember a value. The operands are evaluated first, as they may call them too.
LOCAL INSTANCE TLC
LOCAL INSTANCE TLCExt

LOCAL Only(set_c) == CHOOSE only_c \in set_c : TRUE

\* The text keeps keys of different kinds from being compared.
LOCAL Cached(value_c) == Only({TLCCache(v_c, {ToString(v_c)}) : v_c \in {value_c}})

ViaCache(one_c, other_c) == <<Cached(one_c), Cached(other_c), Cached(one_c)>>

ViaTwoCaches(one_c, other_c) ==
  Only({LET key_c == {ToString(<<v_c, w_c>>)} IN <<TLCCache(v_c, key_c), TLCCache(w_c, key_c)>> : v_c \in {one_c}, w_c \in {other_c}})

DefaultOfUnsetRegister(default_c) == TLCGetOrDefault(31, default_c)

ViaUpdate(old_c, given_c) ==
  Only({IF TLCSet(20, o_c) THEN <<TLCGetAndSet(20, LAMBDA a_c, b_c : <<a_c, b_c>>, g_c, 0), TLCGet(20)>> ELSE "not set" :
          o_c \in {old_c}, g_c \in {given_c}})
====
