use std::convert::identity;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::ptr::null_mut;

use clang_sys::*;

use super::{Ty, flag, offset, queries, string};

/// A declaration, statement or expression.
#[derive(Clone, Copy, Debug)]
pub struct Cursor(pub(super) CXCursor);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Int(i64),
    Real(f64),
}

impl Cursor {
    queries! {
        /// Also the symbol of a binary operator.
        name: clang_getCursorSpelling -> String = string;
        symbol: clang_Cursor_getMangling -> String = string;
        written_type: clang_getCursorType -> Ty = Ty::new;
        result_type: clang_getCursorResultType -> Ty = Ty::new;
        enum_integer_type: clang_getEnumDeclIntegerType -> Ty = Ty::new;
        referenced: clang_getCursorReferenced -> Option<Cursor> = Cursor::new;
        definition: clang_getCursorDefinition -> Option<Cursor> = Cursor::new;
        /// The same for every declaration of one entity.
        canonical: clang_getCanonicalCursor -> Cursor = Cursor;
        owner: clang_getCursorSemanticParent -> Option<Cursor> = Cursor::new;
        /// What it was instantiated from.
        template: clang_getSpecializedCursorTemplate -> Option<Cursor> = Cursor::new;
        initializer: clang_Cursor_getVarDeclInitializer -> Option<Cursor> = Cursor::new;
        unary_operator: clang_getCursorUnaryOperatorKind -> CXUnaryOperatorKind = identity;
        storage_class: clang_Cursor_getStorageClass -> CX_StorageClass = identity;
        has_static_storage: clang_Cursor_hasVarDeclGlobalStorage -> bool = |answer| answer == 1;
        is_external: clang_getCursorLinkage -> bool = |linkage| linkage == CXLinkage_External;
        is_public: clang_getCXXAccessSpecifier -> bool = |access| access <= CX_CXXPublic;
        is_inline: clang_Cursor_isFunctionInlined -> bool = flag;
        is_variadic: clang_Cursor_isVariadic -> bool = flag;
        is_const_method: clang_CXXMethod_isConst -> bool = flag;
        is_mutable_field: clang_CXXField_isMutable -> bool = flag;
        is_static_method: clang_CXXMethod_isStatic -> bool = flag;
        is_virtual_method: clang_CXXMethod_isVirtual -> bool = flag;
        is_defaulted_method: clang_CXXMethod_isDefaulted -> bool = flag;
        /// Whether it is a struct or union whose members count as those of the enclosing one.
        is_anonymous_member: clang_Cursor_isAnonymousRecordDecl -> bool = flag;
        bit_width: clang_getFieldDeclBitWidth -> Option<u32> = |width: i32| width.try_into().ok();
        bit_offset: clang_Cursor_getOffsetOfField -> Option<u64> = |bits: i64| bits.try_into().ok();
        location: clang_getCursorLocation -> CXSourceLocation = identity;
        argument_count: clang_Cursor_getNumArguments -> Option<u32> = |count: i32| count.try_into().ok();
        candidate_count: clang_getNumOverloadedDecls -> u32 = identity;
    }

    pub(super) fn new(raw: CXCursor) -> Option<Cursor> {
        (!(CXCursor_InvalidFile..=CXCursor_InvalidCode).contains(&raw.kind)).then_some(Cursor(raw))
    }

    pub fn kind(self) -> CXCursorKind {
        self.0.kind
    }

    pub fn is_expression(self) -> bool {
        (CXCursor_UnexposedExpr..CXCursor_UnexposedStmt).contains(&self.kind())
            || self.kind() == CXCursor_BuiltinBitCastExpr
    }

    /// Libclang has no kind for a name in a structured binding.
    pub fn is_variable(self) -> bool {
        matches!(self.kind(), CXCursor_VarDecl | CXCursor_ParmDecl | CXCursor_UnexposedDecl)
    }

    pub fn is_method(self) -> bool {
        matches!(self.kind(), CXCursor_CXXMethod | CXCursor_ConversionFunction | CXCursor_Destructor)
            || self.kind() == CXCursor_FunctionTemplate && self.owner().is_some_and(Cursor::is_record)
    }

    pub fn is_function(self) -> bool {
        self.is_method()
            || matches!(self.kind(), CXCursor_FunctionDecl | CXCursor_FunctionTemplate | CXCursor_Constructor)
    }

    pub fn is_record(self) -> bool {
        matches!(
            self.kind(),
            CXCursor_StructDecl
                | CXCursor_UnionDecl
                | CXCursor_ClassDecl
                | CXCursor_ClassTemplate
                | CXCursor_ClassTemplatePartialSpecialization
        )
    }

    /// The scopes that it is declared in, from the innermost out.
    pub fn owners(self) -> impl Iterator<Item = Cursor> {
        std::iter::successors(self.owner(), |owner| owner.owner())
    }

    /// With its namespaces and classes, as in `grid::Field::fill`.
    pub fn qualified_name(self) -> String {
        let owners = self.owners().filter(|owner| owner.kind() != CXCursor_TranslationUnit).map(Cursor::name);
        owners.filter(|name| !name.is_empty()).fold(self.name(), |inner, owner| format!("{owner}::{inner}"))
    }

    pub fn is_in_function(self) -> bool {
        self.owners().any(Cursor::is_function)
    }

    pub fn is_in_standard_library(self) -> bool {
        let outermost = self.owners().filter(|owner| owner.kind() == CXCursor_Namespace).last();
        outermost.is_some_and(|namespace| matches!(namespace.name().as_str(), "std" | "__gnu_cxx"))
    }

    /// The type of a variable. Libclang shows an array parameter, and what is deduced from one, as an array.
    pub fn declared_type(self) -> Ty {
        let ty = self.written_type();
        let is_copy = |value: Cursor| {
            !matches!(value.kind(), CXCursor_InitListExpr | CXCursor_StringLiteral | CXCursor_CallExpr)
                && value.children().first().is_some_and(|inner| inner.kind() != CXCursor_InitListExpr)
        };
        let is_pointer = || self.kind() == CXCursor_ParmDecl || self.initializer().is_some_and(is_copy);
        if ty.is_array() && is_pointer() { ty.decayed() } else { ty }
    }

    /// Where its name is.
    pub fn offset(self) -> Option<u32> {
        offset(self.location())
    }

    pub fn extent(self) -> Option<Range<u32>> {
        // SAFETY: the translation unit is alive.
        unsafe {
            let extent = clang_getCursorExtent(self.0);
            Some(offset(clang_getRangeStart(extent))?..offset(clang_getRangeEnd(extent))?)
        }
    }

    pub fn is_in_system_header(self) -> bool {
        // SAFETY: the translation unit is alive.
        unsafe { clang_Location_isInSystemHeader(self.location()) != 0 }
    }

    /// The file that line markers place it in.
    pub fn file_name(self) -> String {
        let mut name = CXString::default();
        // SAFETY: libclang skips the results that are null.
        unsafe { clang_getPresumedLocation(self.location(), &mut name, null_mut(), null_mut()) };
        string(name)
    }

    pub fn children(self) -> Vec<Cursor> {
        extern "C" fn push(child: CXCursor, _: CXCursor, children: CXClientData) -> CXChildVisitResult {
            // SAFETY: this is the vector below, which nothing else uses during the visit.
            unsafe { (*children.cast::<Vec<Cursor>>()).push(Cursor(child)) };
            CXChildVisit_Continue
        }
        let mut children: Vec<Cursor> = Vec::new();
        // SAFETY: the visit ends before the vector moves.
        unsafe { clang_visitChildren(self.0, push, (&raw mut children).cast()) };
        children
    }

    /// Those of a call, where the object of an overloaded operator comes first.
    pub fn arguments(self) -> Option<Vec<Cursor>> {
        // SAFETY: each number is below the count.
        let argument = |number| Cursor(unsafe { clang_Cursor_getArgument(self.0, number) });
        Some((0..self.argument_count()?).map(argument).collect())
    }

    pub fn parameters(self) -> Vec<Cursor> {
        self.children().into_iter().filter(|child| child.kind() == CXCursor_ParmDecl).collect()
    }

    /// The functions that an overloaded name may mean.
    pub fn candidates(self) -> Vec<Cursor> {
        // SAFETY: each number is below the count.
        let candidate = |number| Cursor(unsafe { clang_getOverloadedDecl(self.0, number) });
        (0..self.candidate_count()).map(candidate).collect()
    }

    /// Equality also compares the declarations from which two cursors were reached.
    pub fn is_same_expression(self, other: Cursor) -> bool {
        self.is_expression() && self.0.data[1] == other.0.data[1]
    }

    /// The value of an expression or of a variable's initialiser, if clang can fold it.
    pub fn evaluate(self) -> Option<Constant> {
        // SAFETY: the result is read as the kind that it has, and only before it is disposed of.
        unsafe {
            let result = clang_Cursor_Evaluate(self.0);
            if result.is_null() {
                return None;
            }
            let value = match clang_EvalResult_getKind(result) {
                CXEval_Int => Some(Constant::Int(clang_EvalResult_getAsLongLong(result))),
                CXEval_Float => Some(Constant::Real(clang_EvalResult_getAsDouble(result))),
                _ => None,
            };
            clang_EvalResult_dispose(result);
            value
        }
    }
}

impl PartialEq for Cursor {
    fn eq(&self, other: &Cursor) -> bool {
        // SAFETY: this only compares the handles.
        unsafe { clang_equalCursors(self.0, other.0) != 0 }
    }
}

impl Eq for Cursor {}

impl Hash for Cursor {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // SAFETY: this only reads the handle.
        unsafe { clang_hashCursor(self.0) }.hash(state);
    }
}
