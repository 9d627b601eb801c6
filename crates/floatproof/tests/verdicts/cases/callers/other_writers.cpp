// Each class has one writer of its private member that is no ordinary method.
class Friendly {
public:
    Friendly();
    float inverse() const;
    friend void defined_elsewhere(Friendly &);
private:
    float size_;
};
Friendly::Friendly() : size_(2) {}
float Friendly::inverse() const {
    return 1 / size_; // never-safe: divide-by-zero
}

class Base {
public:
    Base();
    float inverse() const;
protected:
    float size_;
};
Base::Base() : size_(2) {}
float Base::inverse() const {
    return 1 / size_; // never-safe: divide-by-zero
}

class Declared {
public:
    Declared();
    void defined_elsewhere();
    float inverse() const;
private:
    float size_;
};
Declared::Declared() : size_(2) {}
float Declared::inverse() const {
    return 1 / size_; // never-safe: divide-by-zero
}

class Generic {
public:
    Generic();
    template <class T> void set(T size) { size_ = size; }
    float inverse() const;
private:
    float size_;
};
Generic::Generic() : size_(2) {}
float Generic::inverse() const {
    return 1 / size_; // never-safe: divide-by-zero
}

void fill(float *);
class Lent {
public:
    Lent();
    void refresh();
    float inverse() const;
private:
    float size_;
};
Lent::Lent() : size_(2) {}
void Lent::refresh() { fill(&size_); }
float Lent::inverse() const {
    return 1 / size_; // never-safe: divide-by-zero
}

class Nested {
public:
    Nested();
    struct Editor {
        void clear(Nested &it) { it.size_ = 0; }
    };
    float inverse() const;
private:
    float size_;
};
Nested::Nested() : size_(2) {}
float Nested::inverse() const {
    return 1 / size_; // never-safe: divide-by-zero
}
