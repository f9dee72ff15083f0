
/* ---- C++ objects that hold host addresses ---- */

#if defined __cplusplus && !defined __CUDACC__

/* The OpenACC routines, under names that cannot clash with the user's declarations of them. */
int ox_is_present(const void *host, unsigned long bytes) __asm__("acc_is_present");
void *ox_device_address(const void *host) __asm__("acc_deviceptr");
void *ox_copy_in(const void *host, unsigned long bytes) __asm__("acc_copyin");
void ox_copy_out(const void *host, unsigned long bytes) __asm__("acc_copyout");
void ox_delete(const void *host, unsigned long bytes) __asm__("acc_delete");
void ox_copy_to_device(void *device, const void *host, unsigned long bytes) __asm__("acc_memcpy_to_device");
void ox_copy_from_device(void *host, const void *device, unsigned long bytes) __asm__("acc_memcpy_from_device");
void ox_wait_for_all() __asm__("acc_wait_all");

template <bool flag> struct OxFlag { static const bool value = flag; };

/* The image of a host object for the device. Each pointer in it to present data leads to the device's
   copy. What it refers to, as a lambda does to the variables that it captures, is copied to the device
   for as long as the image lives. */
class OxImage {
public:
  template <class T> OxImage(T &object, bool follows, bool is_outermost = true)
      : host((char *)__builtin_addressof(object)), size(sizeof(T)), is_const(__is_const(T)),
        bytes((char *)__builtin_malloc(2 * sizeof(T))) {
    __builtin_memcpy(bytes, host, size);
    if (follows && __is_class(T) && ox_is_present(host, size) && ox_device_address(host) != host && is_outermost)
      ox_copy_from_device(bytes, ox_device_address(host), size);
    if (follows) translate(object);
    __builtin_memcpy(bytes + size, bytes, size);
  }

  OxImage(const OxImage &) = delete;

  ~OxImage() {
    while (OxImage *referent = referents) {
      referents = referent->next;
      if (!referent->is_const) {
        ox_copy_from_device(referent->bytes, ox_device_address(referent->host), referent->size);
        referent->write_back(referent->bytes);
      }
      ox_delete(referent->host, referent->size);
      referent->~OxImage();
      __builtin_free(referent);
    }
    __builtin_free(bytes);
  }

  /* Gives the host object what the device has changed. */
  void write_back(const char *now) const {
    for (unsigned long byte = 0; byte < size && !is_const; byte++)
      if (now[byte] != bytes[size + byte]) host[byte] = now[byte];
  }

  /* __builtin_dump_struct calls this with each pointer member, and with the address of any other member
     that it cannot print. A lambda's members have no names. */
  template <class T> void operator()(const char *, const char *, const char *, const char *name, T *&member) {
    translate(member);
    if (!*name) refer_to_class(member, OxFlag<__is_class(T)>());
  }
  template <class T> void operator()(const char *, const char *, const char *, const char *, T *&&address) {
    holds(address) ? translate(*address) : refer_to(*address);
  }
  template <class T> void operator()(const char *, const char *, const char *, const char *, const T &) {}
  void operator()(const char *, const char * = nullptr, const char * = nullptr, const char * = nullptr) {}

  static void *operator new(decltype(sizeof 0) size) { return __builtin_malloc(size); }

  char *const host;
  const unsigned long size;
  const bool is_const;
  /* The image, then a second one that stays as it was made. */
  char *const bytes;
  OxImage *referents = nullptr;

private:
  OxImage *next = nullptr;

  bool holds(const volatile void *address) const { return (unsigned long)((char *)address - host) < size; }

  void store(const volatile void *slot, void *device) {
    __builtin_memcpy(bytes + ((char *)slot - host), &device, sizeof device);
  }

  template <class T> void translate(T &object) { translate_members(object, OxFlag<__is_class(T)>()); }
  template <class T, unsigned long count> void translate(T (&array)[count]) {
    if (__is_arithmetic(T)) return;
    for (T &element : array) translate(element);
  }
  template <class T> void translate(T *&pointer) { translate_pointer(&pointer, (const char *)pointer); }
  template <class T> void translate(T *const &pointer) { translate_pointer(&pointer, (const char *)pointer); }
  template <class T> void translate_members(T &, OxFlag<false>) {}
  template <class T> void translate_members(T &object, OxFlag<true>) {
    __builtin_dump_struct((__remove_cv(T) *)__builtin_addressof(object), *this);
  }

  /* A pointer may also be just past the end of its data. */
  void translate_pointer(const volatile void *slot, const char *pointer) {
    if (!pointer || !holds(slot)) return;
    if (ox_is_present(pointer, 1)) store(slot, ox_device_address(pointer));
    else if (ox_is_present(pointer - 1, 1)) store(slot, (char *)ox_device_address(pointer - 1) + 1);
  }

  /* A lambda holds `this` as a pointer. */
  template <class T> void refer_to_class(T *, OxFlag<false>) {}
  template <class T> auto refer_to_class(T *object, OxFlag<true>) -> decltype(void(sizeof(T))) {
    if (object) refer_to(*object);
  }
  void refer_to_class(...) {}

  /* A reference has no address of its own, so its slot is found by its value. */
  template <class T> void refer_to(T &object) {
    const void *address = (const void *)__builtin_addressof(object);
    if (!ox_is_present(address, 1)) {
      ox_copy_in(address, sizeof(T));
      OxImage *referent = new OxImage(object, true, false);
      ox_copy_to_device(ox_device_address(address), referent->bytes, sizeof(T));
      referent->next = referents;
      referents = referent;
    }
    for (unsigned long offset = 0; offset + sizeof address <= size; offset += sizeof address)
      if (!__builtin_memcmp(host + offset, &address, sizeof address)) store(host + offset, ox_device_address(address));
  }
  template <class R, class... Parameters> void refer_to(R (&)(Parameters...)) {}
};

/* What a region works on in place of a lambda, a functor, or an object whose type depends on a template.
   Kernels get it as a value if `by_value`, and else as data. */
template <class T> class OxStandIn {
public:
  OxStandIn(T &object, bool offloads, bool by_value, bool is_async)
      : is_copy(offloads && (by_value || !ox_is_present((const void *)__builtin_addressof(object), sizeof(T)))),
        image(object, is_copy), waits(is_async && is_copy && (!by_value || image.referents)) {
    __builtin_memcpy(bytes, image.bytes, sizeof(T));
  }

  ~OxStandIn() {
    if (waits) ox_wait_for_all();
    image.write_back(bytes);
  }

  void *address() { return is_copy ? bytes : image.host; }

private:
  const bool is_copy;
  OxImage image;
  const bool waits;
  alignas(T) char bytes[sizeof(T)];
};

template <class T> T &ox_any();

/* What can be told of a functor's call operators. */
template <class C, class R, class... Parameters> char ox_const_call(R (C::*)(Parameters...) const);
template <class C, class R, class... Parameters> char ox_mutable_call(R (C::*)(Parameters...));
template <class T> OxFlag<sizeof(ox_const_call(ox_any<decltype(&T::operator())>()))> ox_has_one_const_call(int);
template <class T> OxFlag<sizeof(ox_mutable_call(&T::operator()))> ox_has_mutable_call(int);
template <class T, class... Arguments> using OxResult = decltype(ox_any<T>()(ox_any<Arguments>()...));
template <class T, class... Arguments>
OxFlag<__is_same(OxResult<const T, Arguments...>, OxResult<T, Arguments...>)> ox_takes_as_const(int);
template <class> OxFlag<false> ox_has_one_const_call(...);
template <class> OxFlag<false> ox_has_mutable_call(...);
template <class, class...> OxFlag<false> ox_takes_as_const(...);

/* Whether no call can change a functor, and whether a call with these arguments cannot. */
template <class T> constexpr bool ox_survives_any_call() {
  return !__is_class(T) || __is_const(T) || __is_empty(T) || decltype(ox_has_one_const_call<T>(0))::value;
}
template <class T, class... Arguments> constexpr bool ox_survives_call() {
  return decltype(ox_takes_as_const<T, Arguments...>(0))::value && !decltype(ox_has_mutable_call<T>(0))::value;
}

/* What carries an object into a kernel: a copy, or else a reference. */
template <class T, bool is_copy> struct OxCarrier {
  typedef T Load;
  Load &load;
  static T &unload(char *bytes) { return *(T *)bytes; }
};
template <class T> struct OxCarrier<T, false> {
  struct Load { T &object; } load;
  OxCarrier(T &object) : load{object} {}
  static T &unload(char *bytes) { return ((Load *)bytes)->object; }
};

/* Kernels copy its load as bytes, so that none of its constructors and destructors runs. */
template <class Carrier> struct OxBytes {
  alignas(typename Carrier::Load) mutable char bytes[sizeof(typename Carrier::Load)];
  decltype(Carrier::unload(0)) object() const { return Carrier::unload(bytes); }
};

/* The ends of what a range-based `for` loop runs over. */
template <class T> auto ox_range_begin(T &&range) -> decltype(range.begin()) { return range.begin(); }
template <class T> auto ox_range_end(T &&range) -> decltype(range.end()) { return range.end(); }
template <class T, unsigned long count> T *ox_range_begin(T (&array)[count]) { return array; }
template <class T, unsigned long count> T *ox_range_end(T (&array)[count]) { return array + count; }

/* Lets any spelling of a type be followed by a constructor's arguments. */
template <class T> using OxSame = T;

/* What a reference would be bound to: an lvalue itself, or a temporary that lives on. */
template <class T> struct OxHeld { T object; };
template <class T> OxHeld<T &> ox_hold(T &object) { return {object}; }
template <class T> OxHeld<T> ox_hold(T &&object) { return {static_cast<T &&>(object)}; }

/* What a lambda has of an array that it copies. */
template <class T> OxHeld<T> ox_copy_array(const T &array) {
  OxHeld<T> copy;
  __builtin_memcpy((void *)&copy.object, (const void *)&array, sizeof array);
  return copy;
}

#endif
