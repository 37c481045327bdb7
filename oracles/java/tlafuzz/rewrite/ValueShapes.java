package tlafuzz.rewrite;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassElement;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.FieldModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.Superclass;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tlafuzz.runtime.Features;
import tlafuzz.runtime.Shaped;

/** Gives each of TLC's value classes a {@link Shaped shape}, and tells {@link Features} which shapes meet where. */
final class ValueShapes {
    private static final String PACKAGE = "tlc2/value/";
    private static final String VALUE = PACKAGE + "impl/Value";
    private static final String VECTOR = PACKAGE + "impl/ValueVec";
    private static final Set<String> ROOTS = Set.of(VALUE, VECTOR);
    private static final Set<String> INTERFACES = Set.of(PACKAGE + "IValue", PACKAGE + "impl/Enumerable");

    private static final List<String> OPERATORS = List.of("tlc2/module/", "tlc2/overrides/");
    private static final String EVALUATOR = "tlc2/tool/impl/Tool";
    private static final ClassDesc APPLICATION = ClassDesc.of("tla2sany.semantic.OpApplNode");

    private static final ClassDesc SHAPED = ClassDesc.of(Shaped.class.getName());
    private static final ClassDesc FEATURES = ClassDesc.of(Features.class.getName());
    private static final String SHAPE = "tlafuzz$shape";
    private static final MethodTypeDesc GIVES_INT = MethodTypeDesc.of(ConstantDescs.CD_int);
    private static final int OPERANDS = 3;

    /** A method with fewer instructions only gets or sets a field. */
    private static final int LEAST_INSTRUCTIONS = 8;

    private final Map<String, ClassModel> classes;

    ValueShapes(Map<String, ClassModel> classes) {
        this.classes = classes;
    }

    /** Adds what goes at the start of a method, whose entry has this edge. */
    void probe(CodeBuilder code, MethodModel method, int edge) {
        String owner = method.parent().orElseThrow().thisClass().asInternalName();
        List<ClassDesc> types = method.methodTypeSymbol().parameterList();
        if (owner.equals(EVALUATOR) && types.indexOf(APPLICATION) == 0) {
            var type = MethodTypeDesc.of(ConstantDescs.CD_void, ConstantDescs.CD_Object);
            code.aload(code.parameterSlot(0)).invokestatic(FEATURES, "evaluates", type);
            return;
        }
        boolean isStatic = method.flags().has(AccessFlag.STATIC);
        // A library's overrides may lie in any package.
        boolean isOperator = isStatic && (OPERATORS.stream().anyMatch(owner::startsWith) || !owner.startsWith("tlc2/"));
        if (!(isOperator || descendsFrom(owner, VALUE)) || isTrivial(method)) {
            return;
        }
        List<Integer> slots = new ArrayList<>(isStatic ? List.of() : List.of(code.receiverSlot()));
        for (int index = 0; index < types.size(); index++) {
            String name = internalName(types.get(index));
            if (descendsFrom(name, VALUE) || INTERFACES.contains(name)) {
                slots.add(code.parameterSlot(index));
            }
        }
        if (!slots.isEmpty()) {
            code.loadConstant(edge);
            for (int index = 0; index < OPERANDS; index++) {
                if (index < slots.size()) {
                    code.aload(slots.get(index));
                } else {
                    code.aconst_null();
                }
            }
            ClassDesc object = ConstantDescs.CD_Object;
            var type = MethodTypeDesc.of(ConstantDescs.CD_void, ConstantDescs.CD_int, object, object, object);
            code.invokestatic(FEATURES, "ofValues", type);
        }
    }

    /** Whether the class is one that gets a shape. */
    boolean covers(String name) {
        return descendsFrom(name, VALUE) || name.equals(VECTOR);
    }

    /** The transform that gives a class its shape. It comes last, so that the new method has no probes. */
    ClassTransform transform(String name) {
        boolean isRoot = ROOTS.contains(name);
        return new ClassTransform() {
            @Override
            public void accept(ClassBuilder out, ClassElement element) {
                switch (element) {
                    case Superclass _ when isRoot -> out.withSuperclass(SHAPED);
                    case MethodModel method when isRoot && method.methodName().equalsString(ConstantDescs.INIT_NAME) ->
                        out.transformMethod(method, MethodTransform.transformingCode(ValueShapes::callShaped));
                    default -> out.with(element);
                }
            }

            @Override
            public void atEnd(ClassBuilder out) {
                int flags = ClassFile.ACC_PUBLIC | ClassFile.ACC_SYNTHETIC;
                out.withMethodBody(SHAPE, GIVES_INT, flags, code -> shape(code, name));
            }
        };
    }

    private void shape(CodeBuilder code, String name) {
        ClassModel model = classes.get(name);
        ClassDesc self = model.thisClass().asSymbol();
        code.loadConstant(name.hashCode());
        if (!ROOTS.contains(name)) {
            code.aload(0).invokespecial(model.superclass().orElseThrow().asSymbol(), SHAPE, GIVES_INT).iadd();
        }
        for (FieldModel field : name.equals(VALUE) ? List.<FieldModel>of() : model.fields()) {
            ClassDesc type = field.fieldTypeSymbol();
            String fieldName = field.fieldName().stringValue();
            // A vector's array is as long as its capacity, and a number's value is no part of its representation.
            boolean isCount = fieldName.equals("elementCount") || fieldName.equals("high");
            boolean isTelling = type.isPrimitive() ? isCount || type.equals(ConstantDescs.CD_boolean) : !name.equals(VECTOR);
            if (field.flags().has(AccessFlag.STATIC) || !isTelling) {
                continue;
            }
            code.loadConstant(31).imul().aload(0).getfield(self, fieldName, type);
            if (isCount) {
                code.i2l();
                if (fieldName.equals("high")) {
                    code.aload(0).getfield(self, "low", type).i2l().lsub().lconst_1().ladd();
                }
                code.invokestatic(SHAPED, "ofCount", MethodTypeDesc.of(ConstantDescs.CD_int, ConstantDescs.CD_long));
            } else if (!type.isPrimitive()) {
                String helper = type.isArray() ? "ofArray" : internalName(type).equals(VECTOR) ? "ofItems" : "ofReference";
                code.invokestatic(SHAPED, helper, MethodTypeDesc.of(ConstantDescs.CD_int, ConstantDescs.CD_Object));
            }
            code.iadd();
        }
        code.ireturn();
    }

    private boolean descendsFrom(String name, String root) {
        ClassModel model = classes.get(name);
        return model != null
                && (name.equals(root)
                        || model.superclass().filter(parent -> descendsFrom(parent.asInternalName(), root)).isPresent());
    }

    private static String internalName(ClassDesc type) {
        String descriptor = type.descriptorString();
        return type.isClassOrInterface() ? descriptor.substring(1, descriptor.length() - 1) : descriptor;
    }

    private static boolean isTrivial(MethodModel method) {
        long instructions = method.code().orElseThrow().elementStream().filter(Instruction.class::isInstance).count();
        return instructions < LEAST_INSTRUCTIONS || method.methodName().equalsString(ConstantDescs.INIT_NAME);
    }

    /** Sends a constructor's call of its superclass to {@link Shaped}. */
    private static void callShaped(CodeBuilder code, CodeElement element) {
        if (element instanceof InvokeInstruction call
                && call.name().equalsString(ConstantDescs.INIT_NAME)
                && call.owner().asSymbol().equals(ConstantDescs.CD_Object)) {
            code.invokespecial(SHAPED, ConstantDescs.INIT_NAME, ConstantDescs.MTD_void);
        } else {
            code.with(element);
        }
    }
}
