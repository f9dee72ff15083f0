use clang_sys::*;

use super::{Cursor, flag, queries, string};

/// A type as it was written. The second field is set for an array type that stands for a pointer to its
/// first element, which libclang has no handle for.
#[derive(Clone, Copy, Debug)]
pub struct Ty(CXType, bool);

impl Ty {
    queries! {
        spelling: clang_getTypeSpelling -> String = string;
        resolved: clang_getCanonicalType -> Ty = Ty::new;
        referent: clang_getNonReferenceType -> Ty = Ty::new;
        bare: clang_getUnqualifiedType -> Ty = Ty::new;
        written_pointee: clang_getPointeeType -> Ty = Ty::new;
        written_element: clang_getElementType -> Ty = Ty::new;
        written_declaration: clang_getTypeDeclaration -> Option<Cursor> = Cursor::new;
        array_length: clang_getArraySize -> Option<u64> = |length: i64| length.try_into().ok();
        layout_size: clang_Type_getSizeOf -> i64 = std::convert::identity;
        alignment: clang_Type_getAlignOf -> i64 = std::convert::identity;
        is_plain_data: clang_isPODType -> bool = flag;
        has_const: clang_isConstQualifiedType -> bool = flag;
        has_volatile: clang_isVolatileQualifiedType -> bool = flag;
        has_restrict: clang_isRestrictQualifiedType -> bool = flag;
    }

    pub(super) fn new(raw: CXType) -> Ty {
        Ty(raw, false)
    }

    pub fn decayed(self) -> Ty {
        Ty(self.0, true)
    }

    pub fn is_decayed(self) -> bool {
        self.1
    }

    /// The array type that a parameter was declared with.
    pub fn undecayed(self) -> Ty {
        Ty::new(self.0)
    }

    /// The kind of type that it is, through any typedefs.
    pub fn kind(self) -> CXTypeKind {
        if self.1 { CXType_Pointer } else { self.resolved().0.kind }
    }

    pub fn canonical(self) -> Ty {
        Ty(self.resolved().0, self.1)
    }

    pub fn unqualified(self) -> Ty {
        if self.1 || self.0.kind == CXType_Invalid { self } else { self.bare() }
    }

    pub fn non_reference(self) -> Ty {
        if self.is_reference() { self.referent() } else { self }
    }

    pub fn is_array(self) -> bool {
        matches!(
            self.kind(),
            CXType_ConstantArray | CXType_IncompleteArray | CXType_VariableArray | CXType_DependentSizedArray
        )
    }

    pub fn is_pointer(self) -> bool {
        self.kind() == CXType_Pointer
    }

    pub fn is_reference(self) -> bool {
        matches!(self.kind(), CXType_LValueReference | CXType_RValueReference)
    }

    pub fn is_record(self) -> bool {
        self.kind() == CXType_Record
    }

    pub fn is_function(self) -> bool {
        matches!(self.kind(), CXType_FunctionProto | CXType_FunctionNoProto)
    }

    pub fn is_closure(self) -> bool {
        self.is_record() && self.declaration().is_some_and(|class| class.name().starts_with("(lambda at "))
    }

    /// Whether only a template's arguments will tell what kind of type it is.
    pub fn is_unknown(self) -> bool {
        matches!(self.kind(), CXType_Unexposed | CXType_Dependent | CXType_Auto)
    }

    pub fn is_dependent(self) -> bool {
        match self.kind() {
            CXType_DependentSizedArray => true,
            CXType_Record => self.layout_size() == i64::from(CXTypeLayoutError_Dependent),
            _ => self.is_unknown() || self.inner().is_some_and(Ty::is_dependent),
        }
    }

    /// Whether it holds an array length that only the running program knows.
    pub fn is_variably_modified(self) -> bool {
        self.kind() == CXType_VariableArray || self.inner().is_some_and(Ty::is_variably_modified)
    }

    pub fn is_const(self) -> bool {
        !self.1 && self.resolved().has_const()
    }

    /// Whether even a constant object of this type may change.
    pub fn has_mutable_part(self) -> bool {
        let is_mutable = |field: &Cursor| field.is_mutable_field() || field.written_type().has_mutable_part();
        match self.inner() {
            Some(element) => self.is_array() && element.has_mutable_part(),
            None => self.is_record() && self.fields().iter().any(is_mutable),
        }
    }

    pub fn is_volatile(self) -> bool {
        !self.1 && self.resolved().has_volatile()
    }

    pub fn is_restrict(self) -> bool {
        if self.1 { self.spelling().contains("restrict") } else { self.resolved().has_restrict() }
    }

    /// What a pointer or reference leads to, or an array's element.
    pub fn inner(self) -> Option<Ty> {
        let step = match self.undecayed() {
            ty if ty.is_array() => Ty::written_element,
            ty if ty.is_pointer() || ty.is_reference() => Ty::written_pointee,
            _ => return None,
        };
        let written = step(self);
        Some(if written.0.kind == CXType_Invalid { step(self.resolved()) } else { written })
    }

    /// Whether nothing can be changed through a pointer or reference of this type.
    pub fn leads_to_const(self) -> bool {
        self.inner().is_some_and(Ty::is_const) || self.1 && self.undecayed().is_const()
    }

    pub fn declaration(self) -> Option<Cursor> {
        self.resolved().written_declaration()
    }

    /// The size of a record, an enum or a number, unless it is incomplete or dependent.
    pub fn size(self) -> Option<u64> {
        self.layout_size().try_into().ok()
    }

    /// The name of the standard library's class that it is, without template arguments.
    pub fn standard_class(self) -> Option<String> {
        let is_class = self.is_record() || self.kind() == CXType_Unexposed;
        let class = self.declaration().filter(|class| is_class && class.is_record())?;
        class.is_in_standard_library().then(|| class.name())
    }

    pub fn first_template_argument(self) -> Option<Ty> {
        // SAFETY: libclang gives an invalid type if there is no such argument.
        let argument = Ty::new(unsafe { clang_Type_getTemplateArgumentAsType(self.resolved().0, 0) });
        (argument.0.kind != CXType_Invalid).then_some(argument)
    }

    pub fn is_same(self, other: Ty) -> bool {
        let [left, right] = [self, other].map(|ty| ty.canonical().unqualified());
        // SAFETY: this only compares the handles.
        left.1 == right.1 && unsafe { clang_equalTypes(left.0, right.0) != 0 }
    }

    pub fn fields(self) -> Vec<Cursor> {
        extern "C" fn push(field: CXCursor, fields: CXClientData) -> CXVisitorResult {
            // SAFETY: this is the vector below, which nothing else uses during the visit.
            unsafe { (*fields.cast::<Vec<Cursor>>()).push(Cursor(field)) };
            CXVisit_Continue
        }
        let mut fields: Vec<Cursor> = Vec::new();
        // SAFETY: the visit ends before the vector moves.
        unsafe { clang_Type_visitFields(self.resolved().0, push, (&raw mut fields).cast()) };
        fields
    }
}
