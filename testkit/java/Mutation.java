import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;

/** The ways to damage an instruction. */
enum Mutation {
    /** A conditional jump goes the other way. */
    NEGATE,
    /** A comparison gains or loses its "or equal". */
    BOUNDARY,
    /** An integer constant is one greater. */
    INCREMENT,
    /** An integer constant is one less. */
    DECREMENT,
    /** A sum becomes a difference, and the reverse. */
    SWAP_SIGN,
    /** A product, quotient or remainder becomes a difference. */
    SUBTRACT,
    /** A call is skipped, and gives its first operand if that has the result's type, or else zero. */
    DROP_CALL,
    /** The method throws before its first instruction. */
    THROW,
    /** The method never gets to its first instruction. */
    HANG;

    boolean applies(Instruction instruction) {
        String opcode = instruction.opcode().name();
        return switch (this) {
            case NEGATE -> opcode.startsWith("IF");
            case BOUNDARY -> opcode.matches("IF.*[LG][TE]");
            case INCREMENT, DECREMENT ->
                instruction instanceof ConstantInstruction c && c.constantValue() instanceof Integer;
            case SWAP_SIGN -> opcode.matches("[IL](ADD|SUB)");
            case SUBTRACT -> opcode.matches("[IL](MUL|DIV|REM)");
            case DROP_CALL ->
                instruction instanceof InvokeInstruction call && !call.name().equalsString(ConstantDescs.INIT_NAME);
            case THROW, HANG -> true;
        };
    }

    void mutate(CodeBuilder code, Instruction instruction) {
        String opcode = instruction.opcode().name();
        switch (this) {
            case NEGATE -> {
                var branch = (BranchInstruction) instruction;
                Label skip = code.newLabel();
                code.branch(branch.opcode(), skip).goto_(branch.target()).labelBinding(skip);
            }
            case BOUNDARY -> {
                String other = opcode.substring(0, opcode.length() - 1) + (opcode.endsWith("T") ? "E" : "T");
                code.branch(Opcode.valueOf(other), ((BranchInstruction) instruction).target());
            }
            case INCREMENT -> code.with(instruction).iconst_1().iadd();
            case DECREMENT -> code.with(instruction).iconst_1().isub();
            case SWAP_SIGN -> (opcode.startsWith("I") ? code.ineg() : code.lneg()).with(instruction);
            case SUBTRACT -> code.with(OperatorInstruction.of(opcode.startsWith("I") ? Opcode.ISUB : Opcode.LSUB));
            case DROP_CALL -> dropCall(code, (InvokeInstruction) instruction);
            // Behind a test, so that the rest of the method stays reachable for the verifier.
            case THROW -> code.iconst_1().ifThen(then -> then.aconst_null().athrow()).with(instruction);
            case HANG -> {
                Label spin = code.newBoundLabel();
                code.iconst_1().ifne(spin).with(instruction);
            }
        }
    }

    private static void dropCall(CodeBuilder code, InvokeInstruction call) {
        var type = call.opcode() == Opcode.INVOKESTATIC
                ? call.typeSymbol()
                : call.typeSymbol().insertParameterTypes(0, call.owner().asSymbol());
        boolean keepsFirst = type.parameterCount() > 0 && type.parameterType(0).equals(type.returnType());
        for (ClassDesc operand : type.parameterList().subList(keepsFirst ? 1 : 0, type.parameterCount()).reversed()) {
            if (TypeKind.from(operand).slotSize() == 2) {
                code.pop2();
            } else {
                code.pop();
            }
        }
        switch (keepsFirst ? TypeKind.VOID : TypeKind.from(type.returnType()).asLoadable()) {
            case VOID -> {}
            case INT -> code.iconst_0();
            case LONG -> code.lconst_0();
            case FLOAT -> code.fconst_0();
            case DOUBLE -> code.dconst_0();
            default -> code.aconst_null();
        }
    }
}
