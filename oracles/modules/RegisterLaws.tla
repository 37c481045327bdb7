---- MODULE RegisterLaws ----
\* Sets TLC's registers, and reads the first one that was set. The operands are evaluated first, as they may set others.
LOCAL INSTANCE TLC

LOCAL Only(set_g) == CHOOSE only_g \in set_g : TRUE

ViaRegister(number_g, value_g) ==
  Only({IF TLCSet(n_g, v_g) THEN TLCGet(n_g) ELSE "not set" : n_g \in {number_g}, v_g \in {value_g}})

ViaTwoRegisters(first_g, one_g, second_g, other_g) ==
  Only({IF TLCSet(m_g, u_g) /\ TLCSet(n_g, v_g) THEN TLCGet(m_g) ELSE "not set" :
          m_g \in {first_g}, u_g \in {one_g}, n_g \in {second_g}, v_g \in {other_g}})
====
